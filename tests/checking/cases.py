"""Runs each case of a file of mistakes, and its correct twin, which must be silent under --check.

A comment before `CASE(name)` gives mpiexec's options and the status, then a piece of the report on
each line. Spaces count as one. `{x}` stands for the place of the case's line that ends in `// x`,
and a piece after `!` must be absent. The options `alone` run it without mpiexec. $FLAGS has more
flags for the compiler.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = Path(os.environ["SRCDIR"]) / sys.argv[1]
TEXT = SOURCE.read_text()
CASE = re.compile(r"/\* ([^\n]*): (-?\d+)\n((?: +\* [^\n]*\n)+) +\*/\n +CASE ?\((\w+)\)")


def run(options, *arguments):
    launcher = [] if "alone" in options else ["mpiexec", "--timeout", "60", *options]
    return subprocess.run([*launcher, "./cases", *arguments], capture_output=True, text=True)


def place(case, label):
    at = TEXT.index(f"// {label}\n", case.end())
    return f"{SOURCE.name}:{TEXT.count(chr(10), 0, at) + 1}"


def problems_of(case):
    options, name = case[1].split(), case[4]
    result = run(options, name)
    report = " ".join(result.stderr.split())
    problems = [] if result.returncode == int(case[2]) else [f"status {result.returncode}"]
    for line in case[3].splitlines():
        piece = " ".join(line.split()[1:])
        piece = re.sub(r"\{(\w+)\}", lambda label: place(case, label[1]), piece)
        if (piece[1:] in report) if piece[0] == "!" else (piece not in report):
            problems.append(f"expected: {piece}")
    twin = run([*options, "--check", "--timeout", "60"], name, "right")
    if twin.returncode or twin.stderr:
        problems.append(f"the twin gave status {twin.returncode}: {twin.stderr}")
    if problems or len(sys.argv) > 2:
        print(f"==== {name}", *problems, result.stderr, sep="\n")
    return problems


FLAGS = os.environ.get("FLAGS", "").split()
subprocess.run(["mpicc", "-O2", "-w", "-pthread", *FLAGS, SOURCE, "-o", "cases"], check=True)
cases = list(CASE.finditer(TEXT))
assert len(cases) == len(re.findall(r"CASE ?\(", TEXT)) > 0
with ThreadPoolExecutor(4) as pool:
    sys.exit(any(list(pool.map(problems_of, cases))))
