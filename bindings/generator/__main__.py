"""python3 -m bindings.generator OUTPUT_FOLDER"""

import sys
from collections.abc import Iterable
from pathlib import Path

from . import (buffers, c, docs, fortran_calls, fortran_entries, fortran_modules, mpich_constants,
               mpich_entries)
from .table import Call, read_table

TOP = Path(__file__).resolve().parents[2]


def write(path: Path, lines: Iterable[str]) -> None:
    """Leaves an unchanged file alone, so that make does not rebuild what depends on it."""
    text = "\n".join(lines) + "\n"
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def write_fortran(output: Path, c_calls: list[Call]) -> None:
    calls = c_calls + fortran_calls.own_calls(TOP)
    special = fortran_calls.special_functions(TOP)
    write(output / "fortran_predefined.h", fortran_entries.predefined())
    for half in (0, 1):  # so that two compilers can share the work
        write(output / f"fortran_entries_{half}.c",
              fortran_entries.entries(calls[half::2], special))
    write(output / "mpi_handles.f90", fortran_modules.handles_module())
    write(output / "mpi.f90", fortran_modules.mpi_module(TOP, calls))
    write(output / "mpi_f08.f90", fortran_modules.mpi_f08_module(TOP, calls))
    write(output / "fortran_calls.txt", fortran_modules.table_for_wrapper(calls))
    write(output / "mpif.h", fortran_modules.mpif_header(TOP, calls, True))
    write(output / "mpif-implicit/mpif.h", fortran_modules.mpif_header(TOP, calls, False))


def write_mpich(output: Path, calls: list[Call]) -> None:
    write(output / "mpich_names.h", mpich_entries.names_header(calls))
    write(output / "mpich_constants.h", mpich_constants.header(TOP))
    write(output / "mpich_entries.c", mpich_entries.entries(calls, mpich_entries.hand_written(TOP)))


def main(output: Path) -> None:
    chapters = read_table(TOP)
    calls = [call for chapter in chapters for call in chapter.calls]

    write(output / "mpi_calls.h", c.public_header(calls))
    write(output / "buffer_calls.h", buffers.macros(calls))
    write(output / "api_calls.h", c.api_header(calls))
    write(output / "call_ids.h", c.ids_header(calls))
    write(output / "call_table.c", c.tables(calls))
    for chapter in chapters:
        write(output / f"entries_{chapter.name}.c", c.entries(chapter.calls))
    write_fortran(output, calls)
    write_mpich(output, calls)
    write(output / "functions.md", docs.functions_page(chapters, fortran_calls.own_calls(TOP)))


main(Path(sys.argv[1]))
