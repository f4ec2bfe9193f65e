"""The header, the table of calls, the libraries and docs/functions.md name the same functions."""

import os
import re
import subprocess
import sys
from pathlib import Path

TOP = Path(os.environ["TOP_SRCDIR"])
BUILD = Path(os.environ["TOP_BUILDDIR"])
sys.path.insert(0, str(TOP))
from bindings.generator.table import read_table  # noqa: E402

ABI_FUNCTIONS = 662
problems = []


def output(*command, text=None):
    return subprocess.run(command, input=text, check=True, capture_output=True, text=True).stdout


def symbols(library, option):
    lines = output("nm", "-D", option, BUILD / ".libs" / library).splitlines()
    return {line.split()[-1]: line.split()[-2] for line in lines}


def expect_none(what, names):
    if names:
        problems.append(f"{what}: {' '.join(sorted(names))}")


def expect_same(what, found, expected):
    expect_none(f"missing from {what}", set(expected) - set(found))
    expect_none(f"unexpected in {what}", set(found) - set(expected))


calls = [call for chapter in read_table(TOP) for call in chapter.calls]
table = {"MPI_" + name for call in calls for name, _ in call.forms}
assert len(table - {"MPI_Psend_init_c", "MPI_Precv_init_c"}) == ABI_FUNCTIONS
both = table | {"P" + name for name in table}

header = output("mpicc", "-E", "-xc", "-", text="#include <mpi.h>")
declared = re.findall(r"^\w+ (P?MPI_\w+)\([^()]*\);$", header, re.M)
expect_same("mpi.h", declared, both)

exported = symbols("libmpi_abi.so", "--defined-only")
expect_same("the library", [name for name in exported if not name.startswith("chalk_")],
            both | {"pthread_create"})
expect_none("not weak", [name for name in table if exported.get(name, "W") != "W"])
expect_none("called by the library, so a profiling tool would see it",
            re.findall(r"\bP?MPI_\w+", output("readelf", "-rW", BUILD / ".libs/libmpi_abi.so")))
assert "[libmpi_abi.so.1]" in output("readelf", "-d", BUILD / ".libs/libmpi_abi.so")

if "fortran" in sys.argv:
    exported = symbols("libmpifort_abi.so", "--defined-only")
    names = [prefix + call.name for call in calls for prefix in ("MPI_", "PMPI_")
             if "c_only" not in call.flags and not call.name.endswith("_c")]
    expect_none("missing from the Fortran library",
                {spelling for name in names for spelling in
                 (name.upper(), name.lower(), name.lower() + "_", name.lower() + "__")}
                - set(exported))

page = next(path for top in (BUILD, TOP) if (path := top / "generated/functions.md").exists())
if page.read_text() != (TOP / "docs/functions.md").read_text():
    problems.append("docs/functions.md is stale: run `make docs`")

sys.exit("\n".join(problems) or 0)
