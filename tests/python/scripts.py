"""Runs small scripts on two ranks, and compares the reports with what their comments expect.

A comment `# row: PATTERN` asks for a row with that line, and text that matches. Any other place in
the report must be the end of the script, so none is in mpi4py, a package or the interpreter.

The scripts import a stand-in for mpi4py, unless REAL_MPI4PY is set, as in .ci/python-versions.
"""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

DEADLOCK, FINDING, TIMEOUT = 120, 122, 124
START = "from mpi4py import MPI; from array import array; comm = MPI.COMM_WORLD; rank = comm.rank"
STAND_IN = str(Path(__file__).parent / "site-packages")

packages = Path("site-packages").absolute()
packages.mkdir()
stand_in = [] if os.environ.get("REAL_MPI4PY") else [STAND_IN]
os.environ["PYTHONPATH"] = ":".join([str(packages), *stand_in, os.environ.get("PYTHONPATH", "")])
os.environ["PYTHONDONTWRITEBYTECODE"] = "1"


def install(name, text):
    (packages / name).parent.mkdir(exist_ok=True)
    (packages / name).write_text(textwrap.dedent(text))


def mpiexec(arguments, status, *patterns):
    words = [sys.executable if word == "python" else word for word in arguments.split()]
    result = subprocess.run(["mpiexec", "--report", "report.json", *words], text=True,
                            errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    print(f"==== mpiexec {arguments}\n{result.stdout}")
    assert result.returncode == status, result.returncode
    for pattern in patterns:
        assert re.search(pattern, result.stdout), pattern
    return result.stdout


def findings():
    return json.loads(Path("report.json").read_text(errors="replace"))["findings"]


def run(text, status, *patterns, options="-n 2", command="python", name="script.py", start=START):
    lines = [start, *textwrap.dedent(text).splitlines()]
    Path(name).write_text("\n".join(lines) + "\n")
    rows = {number: line.split("# row: ")[1] for number, line in enumerate(lines, 1)
            if "# row: " in line}
    output = mpiexec(f"{options} {command} {name}", status, *patterns,
                     *(f"{name}:{number} +{row}" for number, row in rows.items()))
    for place in (place for finding in findings() for place in finding["places"]):
        is_expected = place["line"] is None or place["line"] in rows
        file = Path(place["file"] or "").name
        assert file in ("", "own.c") or file == name and is_expected, place
    assert "compile with" not in output
    return output
