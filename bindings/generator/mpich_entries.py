"""The functions of MPICH's ABI. Each converts its arguments with bindings/mpich/convert.h."""

import re
from collections.abc import Iterator
from pathlib import Path

from . import c
from .table import HANDLES, NAMED_INTEGERS, Call, Parameter

# The earlier names of calls, which MPICH still exports.
SYNONYMS = {"Get_address": "MPI_Address", "Comm_get_errhandler": "MPI_Errhandler_get",
            "Comm_set_errhandler": "MPI_Errhandler_set", "Type_create_hvector": "MPI_Type_hvector",
            "Type_create_hindexed": "MPI_Type_hindexed",
            **{f"Remove_error_{what}": f"MPIX_Delete_error_{what}"
               for what in ("class", "code", "string")}}


def hand_written(top: Path) -> set[str]:
    text = "".join(path.read_text() for path in top.glob("bindings/mpich/*.c"))
    return set(re.findall(r"^(?:ENTRY|SYNONYM|ERRHANDLER_ENTRIES)\(MPI_(\w+),", text, re.M))


def names_header(calls: list[Call]) -> list[str]:
    """Both libraries export MPI_Send, so the translation calls the other by its second name."""
    return c.guarded("CHALK_MPICH_NAMES_H", [f"#define MPI_{name} chalk_MPI_{name}"
                                             for call in calls for name, _ in call.forms])


def declare(p: Parameter, wide: bool) -> str:
    declaration = c.declare(p, wide)
    if p.kind == "Status":
        return declaration.replace("MPI_Status", "struct mpich_status")
    is_int = p.kind in HANDLES and p.kind != "File"
    return declaration.replace("MPI_" + p.kind, "int") if is_int else declaration


class Entry:
    def __init__(self, call: Call):
        self.call = call
        self.before: list[str] = []
        self.after: list[str] = []

    def length(self, p: Parameter) -> str:
        if p.kind == "errcode":
            return "MAX_PROCESSES"
        if p.kind == "Info":
            return f"chalk_is_root(to_handle(comm), root) ? {p.length} : 0"
        if any(q.name == p.length for q in self.call.parameters):
            return str(p.length)
        count = f"chalk_count_{p.length}(to_handle(comm))"
        return f"to_buffer(sendbuf) == MPI_IN_PLACE ? 0 : {count}" if "send" in p.name else count

    def convert_array(self, p: Parameter, item: str, inward: str, outward: str) -> str:
        name, length = "c_" + p.name, p.name + "_length"
        given = f"is_status({p.name})" if p.kind == "Status" else p.name
        self.before += [f"const MPI_Count {length} = {given} ? ({self.length(p)}) : 0;",
                        f"TAKE_ARRAY({item}, {name}, {length});",
                        f"chalk_note_array({name}, {p.name}, sizeof *{p.name});"]
        loop = f"for (MPI_Count i = 0; i < {length}; i++)"
        self.before += [loop, "    " + inward.format(ours=name + "[i]", theirs=p.name + "[i]")]
        if p.is_written:
            self.after += [loop, "    " + outward.format(ours=name + "[i]", theirs=p.name + "[i]")]
        self.after.append(f"FREE_ARRAY({name});")
        return f"{given} ? {name} : NULL"

    def convert_pointer(self, p: Parameter, item: str, inward: str, outward: str) -> str:
        name, theirs = "c_" + p.name, "*" + p.name
        given = f"is_status({p.name})" if p.kind == "Status" else p.name
        self.before += [f"{item} {name};", f"if ({given})",
                        "    " + inward.format(ours=name, theirs=theirs)]
        if p.is_written:
            self.after += [f"if ({given})", "    " + outward.format(ours=name, theirs=theirs)]
        return f"{given} ? &{name} : NULL"

    def convert(self, p: Parameter) -> str:
        """Returns the argument for the standard ABI."""
        if p.kind == "buffer" and "takes_address" not in self.call.flags:
            return f"to_buffer({p.name})"
        if p.kind == "address" and "detaches" in self.call.flags:
            self.after += ["if (!code)", f"    from_detached({p.name});"]
        if p.kind not in (*HANDLES, *NAMED_INTEGERS, "Status"):
            return p.name
        # Such an array holds no named values, or belongs to an event of MPI_T, which has none.
        if p.length == "" and p.kind != "errcode":
            return f"(void *){p.name}"
        kind = converter_of(p)
        if not (p.is_array or p.is_written or p.kind == "Status"):
            return f"to_{kind}({p.name})"
        convert = self.convert_array if p.is_array else self.convert_pointer
        return convert(p, p.c_type(False), statement_in(p, kind), statement_out(p, kind))


def converter_of(p: Parameter) -> str:
    if p.kind in ("File", "Message", "Status"):
        return p.kind.lower()
    return "handle" if p.kind in HANDLES else "error" if p.kind == "errcode" else p.kind


def statement_in(p: Parameter, kind: str) -> str:
    """A result starts with a mark, which shows later whether the call has written it."""
    if p.kind == "Status":
        return "mark_status(&{ours});" if p.direction == "out" else "to_status(&{theirs}, &{ours});"
    if p.direction == "out":
        return "{ours} = NULL;" if p.kind in HANDLES else "{ours} = UNWRITTEN;"
    return f"{{ours}} = to_{kind}({{theirs}});"


def statement_out(p: Parameter, kind: str) -> str:
    if p.kind == "Status":
        return "from_status(&{ours}, &{theirs});"
    if p.kind in HANDLES and p.direction == "inout":  # a call can only make such a handle null
        null = f"{p.kind.upper()}_NULL"
        return f"if ({{ours}} == MPI_{null}) {{theirs}} = MPICH_{null};"
    is_written = "{ours}" if p.kind in HANDLES else "{ours} != UNWRITTEN"
    return f"if ({is_written}) {{theirs}} = from_{kind}({{ours}});"


def body(call: Call, name: str) -> list[str]:
    entry = Entry(call)
    arguments = ", ".join(entry.convert(p) for p in call.parameters)
    if "returns" in call.flags:
        return [f"return MPI_{name}({arguments});"]
    site = [] if "bare" in call.flags else ["set_site(CALLER);"]
    return [*entry.before, *site, f"int code = MPI_{name}({arguments});", *entry.after,
            "return finish(code);"]


def entries(calls: list[Call], special: set[str]) -> Iterator[str]:
    yield from (c.NOTICE, '#include "bindings/mpich/convert.h"', '#include "src/shm/job.h"')
    for call in calls:
        if call.name.endswith(("_toint", "_fromint")):  # bindings/mpich/convert.c has them
            continue
        for name, wide in call.forms:
            if name in special:
                continue
            if any(p.is_callback for p in call.parameters) and "bare" not in call.flags:
                raise SystemExit(f"MPI_{name} has callbacks: write its ENTRY in bindings/mpich")
            parameters = [declare(p, wide) for p in call.parameters]
            parameters += ["..."] * ("variadic" in call.flags)
            yield from ("", f"TYPED_ENTRY({c.result_type(call)}, MPI_{name}, "
                        f"{', '.join(parameters) or 'void'})", "{")
            yield from ("    " + line for line in body(call, name))
            yield "}"
            if name in SYNONYMS:
                yield f"SYNONYM({SYNONYMS[name]}, MPI_{name});"
