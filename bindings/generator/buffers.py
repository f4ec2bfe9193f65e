"""The macros through which mpicc sees each call's buffers. See tools/wrappers/warnings/mpi.h."""

from collections.abc import Iterator

from .c import NOTICE
from .table import Call, Parameter


def notes(call: Call, name: str) -> Iterator[tuple[Parameter, str]]:
    """For each buffer that one datatype describes, that datatype and the buffer's note."""
    for place, buffer in enumerate(call.parameters):
        later = call.parameters[place + 1:]
        datatype = next((p for p in later if p.kind == "Datatype"), None)
        if buffer.kind != "buffer" or not datatype or datatype.is_array or later[0].is_size:
            continue
        counts = [p for p in later[:later.index(datatype)] if p.is_count]
        count = "1" if not counts else "-1" if counts[0].is_array else counts[0].name
        unused = [f"({p.name}) <= MPI_PROC_NULL" for p in later if p.kind == "rank"][:1]
        if call.has("Win") and not buffer.is_written:
            unused += [f"(long)({p.name}) == (long)MPI_NO_OP" for p in later if p.kind == "Op"]
        ranks = "some" if buffer.ignorable else "all"
        ignored = " | ".join(f"CHALK_KNOWN({test}, 0)" for test in unused) or "0"
        yield datatype, (f'CHALK_NOTE("MPI_{name}", "{ranks}", '
                         f"#{buffer.name}, {buffer.name}, {count}, {datatype.name}, {ignored})")


def macros(calls: list[Call]) -> Iterator[str]:
    yield NOTICE
    for call in calls:
        for name, _ in call.forms:
            if found := list(notes(call, name)):
                arguments = ", ".join(
                    "(" + ", ".join([*(note for at, note in found if at is p), p.name]) + ")"
                    for p in call.parameters)
                parameters = ", ".join(p.name for p in call.parameters)
                yield f"#define MPI_{name}({parameters}) MPI_{name}({arguments})"
