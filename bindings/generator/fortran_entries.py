"""The C functions that Fortran programs call. Each converts its arguments and calls PMPI_."""

from collections.abc import Iterator

from .c import NOTICE
from .fortran_calls import PREDEFINED, Procedure, procedures, spellings
from .table import HANDLES, STRINGS, Call, Parameter

MARKED = {"buffer": "to_buffer", "Status": "to_status", "weights": "to_weights",
          "errcode": "to_errcodes"}


def converter(kind: str, direction: str) -> str:
    return f"PMPI_{'Type' if kind == 'Datatype' else kind}_{direction}int"


class Entry:
    """Gathers the statements of one function, a parameter at a time."""

    def __init__(self, procedure: Procedure, special: set[str]) -> None:
        self.procedure = procedure
        self.call = procedure.call
        self.names = [p.name for p in procedure.parameters]
        self.before: list[str] = []
        self.after: list[str] = []
        self.values = {"argc": "0", "argv": "NULL"}
        self.target = f"fortran_{self.call.name.lower()}"
        if self.target not in special:
            same = self.call.flags.get("same") if "old" in self.call.flags else None
            self.target = "PMPI_" + (same or procedure.c_name)
        self.has_sections = procedure.f08 and procedure.has_buffer
        self.has_section_state = False
        # Buffers come last, since a section may change its count and datatype.
        for p in sorted(procedure.parameters, key=lambda p: (p.kind == "buffer", p.is_array)):
            self.values[p.name] = self.convert(p)

    def declare(self, p: Parameter) -> str:
        if p.is_callback:
            return f"procedure *{p.name}"
        if p.kind == "buffer" and self.has_sections:
            return f"struct descriptor *{p.name}"
        if p.kind in (*HANDLES, "int_value"):
            return f"int *{p.name}"
        item = "MPI_Aint" if p.kind == "value" else p.c_type(self.procedure.wide)
        return f"{item} *{p.name}"

    def local(self, c_type: str, p: Parameter, value: str) -> str:
        self.before.append(f"{c_type} c_{p.name} = {value};")
        return f"c_{p.name}"

    def programs(self) -> str:
        count = next((f"*{p.length}" for p in self.call.parameters
                      if p.kind == "Info" and p.is_array), "1")
        line = f"int programs = chalk_is_root(PMPI_Comm_fromint(*comm), *root) ? {count} : 0;"
        if line not in self.before:
            self.before.append(line)
        return "programs"

    def length(self, p: Parameter) -> str:
        if p.kind == "Info":
            return self.programs()
        if p.length in self.names:
            return f"*{p.length}"
        count = f"chalk_count_{p.length}(c_comm)"
        earlier = self.procedure.parameters[:self.names.index(p.name)]
        buffer = [q for q in earlier if q.kind == "buffer"][-1]
        if buffer.is_written:
            return count
        base = f"{buffer.name}->base" if self.has_sections else buffer.name
        return f"IS_MARK({base}, in_place) ? 0 : {count}"

    def convert(self, p: Parameter) -> str:
        """Returns the C argument."""
        if p.kind in HANDLES:
            return self.convert_handles(p) if p.is_array else self.convert_handle(p)
        if p.kind in STRINGS:
            return self.convert_string(p)
        if p.kind == "buffer" and self.has_sections:
            return self.convert_section(p)
        if p.kind in MARKED:
            return f"{MARKED[p.kind]}({p.name})"
        if p.kind == "index":
            count = "*outcount" if p.is_array else "1"
            self.before.append(f"{count if p.is_array else '*' + p.name} = MPI_UNDEFINED;")
            self.after.append(f"from_indices({p.name}, {count});")
        if p.kind == "range":
            return f"(int (*)[3]){p.name}"
        if p.kind == "address" and "detaches" in self.call.flags:
            return self.convert_detached(p)
        if p.is_written or p.is_array or p.is_callback or p.kind in ("value", "int_value"):
            return p.name
        if p.kind == "count" and self.has_sections:
            return self.local("MPI_Count", p, f"*{p.name}")
        return f"*{p.name}"

    def convert_handle(self, p: Parameter) -> str:
        start = (f"MPI_{p.kind.upper()}_NULL" if p.direction == "out"
                 else f"{converter(p.kind, 'from')}(*{p.name})")
        name = self.local(f"MPI_{p.kind}", p, start)
        if not p.is_written:
            return name
        self.after.append(f"*{p.name} = {converter(p.kind, 'to')}({name});")
        return f"&{name}"

    def convert_handles(self, p: Parameter) -> str:
        count, plural = self.length(p), p.kind.lower() + "s"
        start = (f"frame_take(&frame, {count}, sizeof(MPI_{p.kind}))" if p.direction == "out"
                 else f"to_{plural}(&frame, {p.name}, {count})")
        name = self.local(f"MPI_{p.kind} *", p, start)
        self.before.append(f"chalk_note_array({name}, {p.name}, sizeof *{p.name});")
        if p.is_written:
            self.after.append(f"from_{plural}({name}, {p.name}, {count});")
        return name

    def convert_string(self, p: Parameter) -> str:
        text = f"{p.name}, {p.name}_length"
        if p.kind != "string":
            return self.local("void *", p, f"to_{p.kind}(&frame, {text}, {self.programs()})")
        if not p.is_written:
            keeps_blanks = "keeps_blanks" in self.call.flags
            return f"{'to_string' if keeps_blanks else 'to_trimmed'}(&frame, {text})"
        # No result is longer. One that the call leaves unwritten still starts with the marker.
        self.before += [f"char c_{p.name}[MPI_MAX_LIBRARY_VERSION_STRING];",
                        f"c_{p.name}[0] = UNWRITTEN;"]
        self.after += [f"if (c_{p.name}[0] != UNWRITTEN)", f"    from_string(c_{p.name}, {text});"]
        return f"c_{p.name}"

    def convert_detached(self, p: Parameter) -> str:
        """Only mpi_f08 gets the address: elsewhere the argument is the buffer itself."""
        name = self.local("void *", p, "NULL")
        self.after.append(
            f"*(void **){p.name} = {name} == MPI_BUFFER_AUTOMATIC ? &mpimarks_.buffer_automatic "
            f": {name};" if self.procedure.f08 else f"(void){p.name};")
        return f"&{name}"

    @property
    def use(self) -> str:
        """How long the library uses the buffers: see bindings/fortran/section.h."""
        if "keeps_buffer" in self.call.flags:
            return "USED_FOR_GOOD"
        if not self.call.makes_request or self.call.has("Win"):
            return "USED_IN_CALL"
        if self.call.has("File"):
            return "USED_BY_FILE_REQUEST"
        is_persistent = "persistent" in self.call.flags
        return "USED_BY_PERSISTENT_REQUEST" if is_persistent else "USED_BY_REQUEST"

    def convert_section(self, p: Parameter) -> str:
        if not self.call.has("Datatype") and self.use != "USED_FOR_GOOD":
            return f"to_buffer({p.name}->base)"
        if not self.has_section_state:
            self.has_section_state = True
            self.before.append(self.declare_sections())
        later = self.procedure.parameters[self.names.index(p.name) + 1:]
        datatype = next((q for q in later if q.kind == "Datatype"), None)
        item = (f"c_{datatype.name}" if datatype and not datatype.is_array
                and not later[0].is_size else "MPI_DATATYPE_NULL")
        facts = f"&sections, {p.name}, {str(p.is_written).lower()}"
        is_one_block = ([q.kind for q in later[:2]] == ["count", "Datatype"]
                        and ("collective" not in self.call.flags or self.call.has("File")))
        if is_one_block and not self.procedure.is_blocking:
            facts += f", &c_{later[0].name}, &{item}"
            return self.local("void *", p, f"section_described({facts})")
        count = next((f"c_{q.name}" for q, following in zip(later, later[1:])
                      if following is datatype and q.kind == "count" and not q.is_array), "0")
        return self.local("void *", p, f"section_staged({facts}, {count}, {item})")

    def declare_sections(self) -> str:
        subject = next((f"CHALK_{p.kind.upper()}, .subject = c_{p.name}"
                        for p in self.procedure.parameters
                        if p.kind in ("Comm", "Win", "File", "Session") and not p.is_written),
                       "CHALK_COMM, .subject = MPI_COMM_SELF")
        return (f'struct sections sections = {{.call = "MPI_{self.call.name}", .use = {self.use}, '
                f".caller = __builtin_return_address(0), .kind = {subject}}};")

    def body(self) -> Iterator[str]:
        invocation = (f"{self.target}("
                      f"{', '.join(self.values[p.name] for p in self.call.parameters)})")
        if not self.procedure.has_ierror:
            yield f"{'' if self.procedure.result == 'void' else 'return '}{invocation};"
            return
        has_frame = "&frame" in "".join(self.before) + invocation
        if has_frame:
            yield "struct frame frame = {0};"
        yield from self.before
        if "bare" not in self.call.flags:
            invocation = f"AT_CALLER({invocation})"
        if self.has_section_state:
            request = "c_request" if "REQUEST" in self.use else "MPI_REQUEST_NULL"
            yield f"int error = sections.error ? sections.error : {invocation};"
            yield f"sections_finish(&sections, {request});"
        else:
            yield f"int error = {invocation};"
        yield from self.after
        if has_frame:
            yield "frame_free(&frame);"
        yield from ("if (ierror)", "    *ierror = error;")

    def definition(self) -> list[str]:
        """The function, with FUNCTION for its name."""
        parameters = [self.declare(p) for p in self.procedure.parameters]
        parameters += ["int *ierror"] * self.procedure.has_ierror
        parameters += [f"size_t {p.name}_length" for p in self.procedure.parameters
                       if p.kind in STRINGS]
        result = "MPI_Aint" if self.procedure.result == "Aint" else self.procedure.result
        return [f"static {result} FUNCTION({', '.join(parameters) or 'void'})", "{",
                *("    " + line for line in self.body()), "}"]


def entries(calls: list[Call], special: set[str]) -> Iterator[str]:
    yield from (NOTICE, '#include "bindings/fortran/section.h"',
                '#include "bindings/fortran/special.h"')
    for call in calls:
        # Without buffers, most of mpi_f08 is the same function as the older bindings.
        names: dict[str, list[str]] = {}
        for procedure in procedures(call):
            text = "\n".join(Entry(procedure, special).definition())
            for name in (procedure.name, "P" + procedure.name):
                names.setdefault(text, []).extend(spellings(name)[:1 if procedure.f08 else 4])
        for text, aliases in names.items():
            function = "entry_" + aliases[0].strip("_")
            yield from ("", text.replace("FUNCTION", function))
            yield from (f"ALSO_CALLED({alias}, {function});" for alias in aliases)


def predefined() -> Iterator[str]:
    yield NOTICE
    nulls = []
    for name, (_, function) in PREDEFINED.items():
        yield f"#undef {name}"
        yield from (f"ALSO_CALLED({alias}, {function});" for alias in spellings(name))
        nulls += spellings(name) if function == "convert_nothing" else []
    yield from ("", "static bool is_conversion_fn_null(procedure *function)", "{")
    yield f"    return {' || '.join(f'function == {alias}' for alias in nulls)};"
    yield "}"
