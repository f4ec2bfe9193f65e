"""The wrappers' --check: a program of each language, in each way that it may be built."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

WRAPPER, COMPILER, *FLAGS = sys.argv[1:]
SOURCE = Path(os.environ["SRCDIR"]) / ("hooked.f90" if WRAPPER == "mpifort" else "hooked.cpp")
if not shutil.which(WRAPPER) or COMPILER != "own" and not shutil.which(COMPILER):
    sys.exit(77)
if COMPILER != "own":
    os.environ["CHALK_CXX"] = COMPILER


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


# As many makefiles do, this gives --check to the compiler alone.
for command in (["--check", "-c", SOURCE, "-o", "hooked.o"], ["hooked.o", "-o", "hooked"]):
    built = run(WRAPPER, *FLAGS, *command)
    assert built.returncode == 0 and not built.stderr, built.stderr

for options in ([], ["--check"]):
    right = run("mpiexec", *options, "-n", "1", "./hooked", "none")
    assert (right.returncode, right.stdout, right.stderr) == (0, "ab1\n", ""), right

ways = [(found[1], number) for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
        if (found := re.search(r"\S +(?://|!) (\w+)$", line))]
assert len(ways) >= 5
missed = []
for way, number in ways:
    assert run("mpiexec", "-n", "1", "./hooked", way).returncode == 0
    wrong = run("mpiexec", "--check", "-n", "1", "./hooked", way)
    if wrong.returncode != 122 or f"{SOURCE.name}:{number} " not in wrong.stderr:
        missed.append(f"{way}: {wrong.stderr}")
assert not missed, "\n".join(missed)

refused = run(WRAPPER, "--check", "-fsanitize=undefined,address", SOURCE)
assert refused.returncode == 2 and "cannot be combined with -fsanitize=" in refused.stderr
