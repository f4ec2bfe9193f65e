"""Builds subjects.c, and runs it."""

import os
import subprocess
from pathlib import Path

SOURCE = Path(os.environ["SRCDIR"]) / "subjects.c"
subprocess.run(["mpicc", "-g", "-pthread", "-I", os.environ["TOP_SRCDIR"], SOURCE,
                "-o", "subjects"], check=True)


def run(command, status=0):
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert done.returncode == status, (command, done)
    return done.stderr


def line_of(mark):
    lines = SOURCE.read_text().splitlines()
    return f"subjects.c:{next(i for i, line in enumerate(lines, 1) if mark in line)} "


def near(value, expected, tolerance=0.05):
    assert abs(value - expected) <= tolerance, (value, expected)
