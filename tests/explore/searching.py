"""Runs mpiexec on the programs of this folder."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

SOURCES = Path(os.environ["SRCDIR"])
DEADLOCK, FINDING, TIMEOUT, REFUSED = 120, 122, 124, 125
os.environ["TMPDIR"] = os.getcwd()


def build(source, wrapper="mpicc"):
    subprocess.run([wrapper, "-O1", SOURCES / source, "-o", Path(source).stem], check=True)


def line_of(source, comment):
    lines = (SOURCES / source).read_text().splitlines()
    return f"{source}:{next(n for n, line in enumerate(lines, 1) if comment in line)}"


def mpiexec(arguments, status, *patterns, **streams):
    """The result also has `report`, and `seen`: what each run has logged."""
    Path("seen").write_text("")
    Path("report.json").write_text("null")
    result = subprocess.run(["mpiexec", "--report", "report.json", *shlex.split(arguments)],
                            text=True, errors="replace", capture_output=True,
                            **(streams or {"stdin": subprocess.DEVNULL}))
    print(f"==== mpiexec {arguments}\n{result.stdout[:2000]}{result.stderr}")
    assert result.returncode == status, result.returncode
    for pattern in patterns:
        assert re.search(pattern, result.stderr), pattern
    result.report = json.loads(Path("report.json").read_text() or "null")
    result.seen = Path("seen").read_text().splitlines()
    return result


def replay_command(result):
    return re.search(r"^    \S*mpiexec (--replay .*)", result.stderr, re.M)[1]
