"""mpi.h has the standard ABI's constants, sizes and status, as constants.txt lists them."""

import os
import re
import subprocess
import sys
from pathlib import Path

TYPES = ("MPI_Aint", "MPI_Count", "MPI_Offset", "MPI_Status")
FIELDS = ("MPI_SOURCE", "MPI_TAG", "MPI_ERROR", "MPI_internal")


def output(*command, text=None):
    return subprocess.run(command, input=text, check=True, stdout=subprocess.PIPE, text=True).stdout


def constants():
    """The macros and enumerators, without those of mpi_legacy.h, which is outside the ABI."""
    header = output("mpicc", "-E", "-dD", "-xc", "-", text="#include <mpi.h>")
    _, *pieces = re.split(r'^# \d+ "(.*)".*', header, flags=re.M)
    text = "".join(piece for file, piece in zip(pieces[::2], pieces[1::2])
                   if Path(file).name != "mpi_legacy.h")
    enumerators = " ".join(re.findall(r"\benum\b[\w\s]*\{(.*?)\}", text, re.S))
    return re.findall(r"^#define (MPI_\w+)\s", text, re.M) + re.findall(r"\bMPI_\w+", enumerators)


def values_of(expressions):
    lines = "".join(f'printf("%lld\\n", (long long)(intptr_t)({each}));\n' for each in expressions)
    output("mpicc", "-xc", "-", "-o", "values",
           text=f"#include <mpi.h>\n#include <stdio.h>\nint main(void) {{\n{lines}}}\n")
    return dict(zip(expressions, map(int, output("./values").split())))


found = values_of([*constants(), *(f"sizeof({name})" for name in TYPES), "_Alignof(MPI_Status)",
                   *(f"offsetof(MPI_Status,{field})" for field in FIELDS)])
rows = [line.split() for line in Path(os.environ["SRCDIR"], "constants.txt").read_text().split("\n")
        if line and not line.startswith("#")]
table = {name: int(value, 0) for name, value in rows}
assert len(table) == len(rows), "constants.txt has a name twice"

problems = [f"{name} is {found.get(name, 'missing')} in mpi.h, "
            f"but {table.get(name, 'missing')} in constants.txt"
            for name in sorted({*found, *table}) if found.get(name) != table.get(name)]
sys.exit("\n".join(problems) or 0)
