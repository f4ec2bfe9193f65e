"""Runs each mistake of a file under --check, and then all the correct twins, which must be silent.

    cases.py FILE FLAGS...

A comment before each case gives its name and status, then a piece of the report on each line.
Spaces count as one. `{x}` stands for the place of the next line that ends in the comment `x`. A
piece after `!` must be absent. One after `O0` is expected only without optimisation, and one after
`GCC` only from that compiler, whose optimiser loses fewer variables than Clang's.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = Path(os.environ["SRCDIR"]) / sys.argv[1]
FLAGS = sys.argv[2:]
TEXT = SOURCE.read_text()
CASE = re.compile(r"^ *(?://|!) case (\w+): (\d+)\n((?: *(?://|!) .*\n)*)", re.M)
WRAPPER = {".c": "mpicc", ".cpp": "mpicxx", ".f90": "mpifort"}[SOURCE.suffix]


def run(*arguments: str) -> "subprocess.CompletedProcess[str]":
    launcher = ["mpiexec", "--check", "--timeout", "60", "-n", "2"]
    return subprocess.run([*launcher, "./cases", *arguments], capture_output=True, text=True)


def place(start: int, label: str) -> str:
    marked = re.compile(f"(//|!) {label}$", re.M).search(TEXT, start)
    assert marked, label
    return f"{SOURCE.name}:{TEXT.count(chr(10), 0, marked.start()) + 1}"


def problems_of(case: "re.Match[str]") -> list[str]:
    pieces = [" ".join(line.split()[1:]) for line in case[3].splitlines()]
    pieces = [piece for piece in pieces if piece.split()[0] not in unexpected]
    if not pieces:
        return []
    result = run(case[1])
    report = " ".join(result.stderr.split())
    problems = [] if result.returncode == int(case[2]) else [f"status {result.returncode}"]
    for piece in pieces:
        piece = re.sub(r"\{(\w+)\}", lambda label: place(case.end(), label[1]),
                       re.sub("^(O0|GCC) ", "", piece))
        if (piece[1:] in report) if piece[0] == "!" else (piece not in report):
            problems.append(f"expected: {piece}")
    if problems:
        print(f"==== {case[1]}", *problems, result.stderr, sep="\n")
    return problems


if FLAGS[0].startswith("clang"):
    os.environ["CHALK_CXX" if WRAPPER == "mpicxx" else "CHALK_CC"] = compiler = FLAGS.pop(0)
    if subprocess.run(["sh", "-c", 'command -v "$0"', compiler], capture_output=True).returncode:
        sys.exit(77)
subprocess.run([WRAPPER, *FLAGS, "-w", SOURCE, "-o", "cases"], check=True)
is_clang = "clang" in subprocess.check_output([WRAPPER, "--version"], text=True)
unexpected = [] if "-O0" in FLAGS else ["O0", "GCC"] if is_clang else ["O0"]
cases = list(CASE.finditer(TEXT))
assert cases
with ThreadPoolExecutor(4) as pool:
    failed = any(list(pool.map(problems_of, cases)))
twins = run("all")
print(twins.stderr)
sys.exit(failed or twins.returncode or twins.stderr != "")
