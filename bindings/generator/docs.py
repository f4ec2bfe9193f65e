"""docs/functions.md."""

import textwrap
from collections.abc import Iterator

from .table import Call, Chapter

INTRODUCTION = """\
# Functions

Chalk MPI has all {count} functions of the MPI 5.0 standard ABI, each with a `PMPI_` twin. The list
leaves out the prefix `MPI_`, and `(_c)` marks a call that also has a form with 64-bit counts.
Fortran has them all, except `_toint`, `_fromint` and the tool interface.

`make docs` writes this page from the table of calls in `bindings/calls/`.
"""

OUTSIDE = """\
## Outside the ABI

`mpi.h` builds these on calls of the ABI, so a program that uses them still runs on other libraries
that have it.

| what | names |
| --- | --- |
| handles for Fortran | `MPI_Fint`, and `_f2c` and `_c2f` for every kind of handle |
| statuses for Fortran | `MPI_F08_status`, `MPI_Status_f2c`, `_c2f`, `_f082c`, `_c2f08`, \
`_f2f08`, `_f082f` |
| removed in MPI-3; the compiler's warning names the replacement | {removed} |
| markers for `MPI_Type_struct` only | `MPI_LB`, `MPI_UB` |

The macro `CHALK_MPI` is Chalk's version, as a string."""

TWINS = """\
`MPI_Psend_init` and `MPI_Precv_init` take an `MPI_Count`, as in MPICH 5.0.2's ABI header. Their
`_c` names, which other headers have, are exported too, and are not counted above.
"""


def functions_page(chapters: list[Chapter], own_to_fortran: list[Call]) -> Iterator[str]:
    calls = [call for chapter in chapters for call in chapter.calls]
    count = sum(len(call.forms) - ("twin" in call.flags) for call in calls)
    yield INTRODUCTION.format(count=count)
    yield TWINS
    for chapter in chapters:
        yield f"## {chapter.title}\n"
        yield textwrap.fill(", ".join(f"`{call.name}{'(_c)' * call.has_twin}`"
                                      for call in chapter.calls), 100) + "\n"
    yield OUTSIDE.format(removed=", ".join(f"`MPI_{call.name}`" for call in own_to_fortran
                                           if "old" in call.flags))
