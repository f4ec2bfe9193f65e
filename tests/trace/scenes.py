"""Builds scenes.c, and runs its scenes."""

import os
import subprocess
from pathlib import Path

SOURCE = Path(os.environ["SRCDIR"]) / "scenes.c"
subprocess.run(["mpicc", "-pthread", SOURCE, "-o", "scenes"], check=True)


def place(comment):
    """The file and line that have this comment."""
    lines = SOURCE.read_text().splitlines()
    return next(f"scenes.c:{n}" for n, line in enumerate(lines, 1) if f"/* {comment} */" in line)


def run(options, scene, status=0):
    """Returns what mpiexec wrote to stderr."""
    command = ["mpiexec", *options.split(), "./scenes", *scene.split()]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert result.returncode == status, (command, result)
    return result.stderr
