"""python3 -m bindings.generator OUTPUT_FOLDER API_FILE..."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from . import c
from .table import read_table

TOP = Path(__file__).resolve().parents[2]


def write(path: Path, lines: Iterable[str]) -> None:
    """Leaves an unchanged file alone, so that make does not rebuild what depends on it."""
    text = "\n".join(lines) + "\n"
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def main(output: Path, api_files: list[str]) -> None:
    chapters = read_table(TOP)
    calls = [call for chapter in chapters for call in chapter.calls]
    defined = {name for file in api_files
               for name in re.findall(r"^\w+ (api_\w+)\(", Path(file).read_text(), re.M)}

    output.mkdir(exist_ok=True)
    write(output / "mpi_calls.h", c.public_header(calls))
    write(output / "api_calls.h", c.api_header(calls))
    write(output / "call_ids.h", c.ids_header(calls))
    write(output / "call_table.c", c.tables(calls))
    for chapter in chapters:
        write(output / f"entries_{chapter.name}.c",
              c.entries([call for call in chapter.calls if call.api_name in defined]))


main(Path(sys.argv[1]), sys.argv[2:])
