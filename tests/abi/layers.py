"""The floors of docs/architecture.md: a file includes only its own floor and those below it."""

import os
import re
import sys
from collections import defaultdict
from pathlib import Path

TOP = Path(os.environ["TOP_SRCDIR"])

# From the top down. An entry is a folder or one file; entries on one line do not see each other.
FLOORS = """
    tools/mpiexec
    tools/mpiexec/scaling tools/mpiexec/explore
    tools/mpiexec/trace
    tools/mpiexec/report
    tools/mpiexec/launch
    tools/mpiexec/output
    tools/mpiexec/options
    tools/mpiexec/schedule tools/mpiexec/auditor tools/mpiexec/timers tools/mpiexec/allocator
    api
    instruments
    instruments/check instruments/trace instruments/mpit
    instruments/memory instruments/schedule
    instruments/simulation
    instruments/report
    instruments/notes.h
    rma io
    comm
    src/coll
    src/p2p
    src/type
    attr
    src/shm
    src/base
"""
DEPTH = {entry: depth for depth, line in enumerate(FLOORS.split("\n")) for entry in line.split()}
ANYWHERE = {"mpi.h", "call_ids.h", "layout.h", "page_bytes.inc", "gdb_commands.inc",
            "python_hooks.inc"}
FOR_API = {"api_calls.h", "bindings/chalk_private.h"}

# mpiexec is no rank. It shares the job's memory, and the records that instruments leave there.
FOR_MPIEXEC = re.compile(r"tools/|src/(shm|base)/|"
                         r"instruments/(notes|trace/log|schedule/records)\.h|"
                         r"instruments/report/(ignorable|records|thread_census)\.h|"
                         r"instruments/memory/allocator_hooks\.h|"
                         r"instruments/simulation/(records|agenda|timer_hooks)\.h")

# The minimal MPI knows the instruments only through the seam, and never asks which one is on.
ENGINE = ("src/", "attr/", "comm/", "rma/", "io/")
INSTRUMENTS_OWN = re.compile(r"settings\.(check|seed|trace_memory)|\bagenda\b|\bis_simulated\b")


def floor_of(path):
    return path if path in DEPTH else os.path.dirname(path)


def may_include(path, header):
    here, there = floor_of(path), floor_of(header)
    if header in ANYWHERE or here == "api" and header in FOR_API:
        return True
    if here.startswith("tools/") and not FOR_MPIEXEC.match(header):
        return False
    return there == here or DEPTH.get(there, -1) > DEPTH[here]


problems = [f"{entry} does not exist" for entry in DEPTH if not (TOP / entry).exists()]
definitions = defaultdict(list)
for root in {entry.split("/")[0] for entry in DEPTH}:
    for file in (TOP / root).rglob("*.[ch]"):
        path, text = str(file.relative_to(TOP)), file.read_text()
        if path.startswith("tools/wrappers/"):
            continue
        if floor_of(path) not in DEPTH:
            problems.append(f"{path} is on no floor")
            continue
        problems += [f"{path} includes {header}"
                     for header in re.findall(r'^\s*#\s*include "(.*)"', text, re.M)
                     if not may_include(path, header)]
        if path.startswith(ENGINE) and path != "src/base/settings.c":
            problems += [f"{path} uses {use.group()}" for use in INSTRUMENTS_OWN.finditer(text)]
        if path not in (file.parent / "Makefile.mk").read_text().split():
            problems.append(f"{path} is not in its folder's Makefile.mk")
        for tag in re.findall(r"\b(?:struct|union|enum) (\w+) \{", text):
            definitions[tag].append(path)

problems += [f"the tag {tag} is defined in {' and '.join(paths)}"
             for tag, paths in definitions.items() if len(paths) > 1]
assert "transfer" in definitions
sys.exit("\n".join(problems) or 0)
