"""Functions and tables that turn MPICH's constants into the standard ABI's, and back."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from .c import guarded

Values = dict[str, int]


def read_kinds(top: Path) -> Iterator[tuple[str, bool, Values]]:
    """Each kind, whether its constants are bits, and MPICH's values."""
    text = re.sub(r"\n +", " ", (top / "bindings/mpich/constants.txt").read_text())
    for kind, bits, rest in re.findall(r"^(\w+)( bits)?: (.*)", text, re.M):
        pairs = (word.split("=") for word in rest.split())
        yield kind, bool(bits), {"MPI_" + name: int(value, 0) for name, value in pairs}


def read_standard(top: Path) -> Values:
    text = (top / "mpi.h").read_text() + (top / "mpi_legacy.h").read_text()
    found = re.findall(r"^#define (MPI_\w+) \(?(?:\(MPI_\w+\))?(-?\d\w*)\)?$", text, re.M)
    # Chalk has these for MPICH's ABI alone, in src/type/predefined.c and src/base/errhandler.h.
    unnamed = {"MPI_C_FLOAT16": 0x24a, "MPI_ERRORS_THROW": 0x144}
    return {name: int(value, 0) for name, value in found} | unnamed


def permutation(theirs: Values, ours: Values) -> list[tuple[str, str]]:
    """A number that has a meaning only for us must not gain it on the way in. So it trades places
    with one that has a meaning only for MPICH, and every int comes back as it went."""
    their_values, our_values = set(theirs.values()), {ours[name] for name in theirs}
    trades = zip(sorted(our_values - their_values), sorted(their_values - our_values))
    return [(str(value), name) for name, value in theirs.items()] + [
        (str(theirs), str(ours)) for theirs, ours in trades]


def switch(name: str, pairs: list[tuple[str, str]]) -> Iterator[str]:
    yield from ("", f"static inline int {name}(int value)", "{", "    switch (value) {")
    yield from (f"    case {given}: return {result};" for given, result in pairs)
    yield from ("    default: return value;", "    }", "}")


def shuffle_bits(name: str, pairs: list[tuple[str, str]]) -> Iterator[str]:
    yield from ("", f"static inline int {name}(int value)", "{")
    yield f"    return (value & ~({' | '.join(given for given, _ in pairs)}))"
    yield from (f"        | (value & {given} ? {result} : 0)" for given, result in pairs)
    yield from ("        ;", "}")


def handle_tables(theirs: Values, ours: Values) -> Iterator[str]:
    # MPICH's null message is also its null request.
    inward = {value: name for name, value in theirs.items() if name != "MPI_MESSAGE_NULL"}
    slots = next(size for size in count(1) if len({key % size for key in inward}) == len(inward))
    yield f"#define PREDEFINED_SLOTS {slots}"
    yield "#define PREDEFINED_BY_SLOT \\"
    yield from (f"    [{value % slots}] = {{{value:#x}, {ours[name]:#x}}}, /* {name} */ \\"
                for value, name in inward.items())
    yield from ("", "#define PREDEFINED_BY_HANDLE \\")
    yield from (f"    [{ours[name]:#x}] = {value:#x}, /* {name} */ \\"
                for name, value in theirs.items())
    yield ""
    yield from (f"#define MPICH_{name[4:]} {value:#x}"
                for name, value in theirs.items() if name.endswith("_NULL"))


def header(top: Path) -> list[str]:
    ours = read_standard(top)
    lines: list[str] = []
    for kind, are_bits, theirs in read_kinds(top):
        if kind == "handle":
            lines += handle_tables(theirs, ours)
            continue
        pairs = permutation(theirs, ours)
        function = shuffle_bits if are_bits else switch
        lines += function("to_" + kind, pairs)
        lines += function("from_" + kind, [(result, given) for given, result in pairs])
    return guarded("CHALK_MPICH_CONSTANTS_H", lines)
