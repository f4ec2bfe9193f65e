"""Reads the table of calls."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

HANDLES = ("Comm", "Datatype", "Errhandler", "File", "Group", "Info", "Message", "Op", "Request",
           "Session", "Win")

# The C types of the kinds that are wider in a _c form.
TWO_WIDTHS = {
    "count": ("int", "MPI_Count"),
    "number": ("int", "MPI_Count"),
    "displacement": ("int", "MPI_Aint"),
    "extent": ("MPI_Aint", "MPI_Count"),
}
# Kinds of int with named values, which differ between ABIs.
NAMED_INTEGERS = ("rank", "tag", "error", "errcode", "keyval", "thread_level", "comparison",
                  "split_type", "topology", "order", "distribution", "darg", "typeclass",
                  "combiner", "lock_type", "assertion", "amode", "whence", "verbosity", "bind",
                  "scope", "pvar_class")
INTEGERS = ("int", "weights", "logical", "index", "range", "argc", *NAMED_INTEGERS)
ADDRESSES = ("buffer", "address", "value", "int_value")
STRINGS = ("string", "argv", "commands", "argvs")
# Each of these is CALL_ and its name in src/base/call.h.
C_FLAGS = ("collective", "persistent", "buffered", "ready", "synchronous", "probes", "polls",
           "from_root", "waits_for_all", "renames")
FLAGS = (*C_FLAGS, "anytime", "bare", "undefined", "twin", "variadic", "c_only", "returns", "old",
         "same", "three_forms", "split", "wide", "local", "file_errors", "keeps_buffer", "detaches",
         "keeps_blanks", "takes_address", "logical_buffers")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    direction: str  # "in", "out" or "inout"
    nullable: bool
    length: Optional[str]  # None unless it is an array; "" if the length does not matter
    ignorable: bool = False

    @property
    def is_array(self) -> bool:
        return self.length is not None

    @property
    def is_written(self) -> bool:
        return self.direction != "in"

    @property
    def is_callback(self) -> bool:
        return "_function" in self.kind

    @property
    def is_count(self) -> bool:
        """Of items. As a result, an MPI_Count may as well be a size or a time."""
        return self.kind == "count" or (self.kind == "Count" and not self.is_written)

    @property
    def is_size(self) -> bool:
        """Right after a buffer, this says that it holds packed bytes, which no datatype fits."""
        return self.kind in ("number", "extent")

    def c_type(self, wide: bool) -> str:
        """The type of one item, without pointers."""
        if self.kind in TWO_WIDTHS:
            return TWO_WIDTHS[self.kind][wide]
        if self.kind in INTEGERS:
            return "int"
        if self.kind in ADDRESSES:
            return "void"
        return "char" if self.kind in STRINGS else "MPI_" + self.kind


INFO = Parameter("info", "Info", "in", False, None)
REQUEST = Parameter("request", "Request", "out", False, None)


@dataclass(frozen=True)
class Call:
    name: str  # without MPI_
    parameters: tuple[Parameter, ...]
    flags: dict[str, str]

    @property
    def has_twin(self) -> bool:
        return "twin" in self.flags or any(p.kind in TWO_WIDTHS for p in self.parameters)

    @property
    def forms(self) -> list[tuple[str, bool]]:
        """The name of each C function, and whether it has the wide types."""
        twin = [(self.name + "_c", True)] if self.has_twin else []
        return [(self.name, "wide" in self.flags)] + twin

    @property
    def api_name(self) -> str:
        return "api_" + self.flags.get("same", self.name).lower()

    @property
    def api_parameters(self) -> tuple[Parameter, ...]:
        """A collective's api_ function has those of its persistent form."""
        last = (INFO, REQUEST) if "three_forms" in self.flags else ()
        return (*(p for p in self.parameters if p not in last), *last)

    def has(self, kind: str) -> bool:
        return any(p.kind == kind for p in self.parameters)

    @property
    def makes_request(self) -> bool:
        return any(p.kind == "Request" and p.direction == "out" for p in self.parameters)


@dataclass(frozen=True)
class Chapter:
    name: str
    title: str
    calls: list[Call]


def parse_parameter(text: str) -> Parameter:
    match = re.fullmatch(r"(?:(out|inout) )?(nullable )?(ignorable )?(\w+) (\w+)(?:\[(\w*)\])?",
                         text)
    if not match:
        raise ValueError(f"'{text}' is not a parameter")
    direction, nullable, ignorable, kind, name, length = match.groups()
    if kind.islower() and kind not in (*TWO_WIDTHS, *INTEGERS, *ADDRESSES, *STRINGS):
        raise ValueError(f"'{kind}' is not a kind of parameter")
    return Parameter(name, kind, direction or "in", bool(nullable), length, bool(ignorable))


def parse_call(line: str) -> Call:
    match = re.fullmatch(r"MPI_(\w+)\((.*)\)(.*)", line)
    if not match:
        raise ValueError(f"'{line}' is not a call")
    flags = {}
    for word in match[3].split():
        flag, _, value = word.partition("=")
        flags[flag] = value
        if flag not in FLAGS:
            raise ValueError(f"'{flag}' is not a flag")
    parameters = tuple(parse_parameter(text) for text in match[2].split(", ") if text)
    return Call(match[1], parameters, flags)


def other_forms(call: Call) -> list[Call]:
    """The nonblocking and the persistent form of a collective."""
    flags = {**call.flags, "same": call.name}
    return [Call("I" + call.name.lower(), (*call.parameters, REQUEST), flags),
            Call(call.name + "_init", (*call.parameters, INFO, REQUEST),
                 {**flags, "persistent": ""})]


def read_chapter(path: Path) -> Chapter:
    title, *lines = re.sub(r"\n +", " ", path.read_text()).splitlines()
    try:
        calls = [parse_call(line) for line in lines if line and not line.startswith("#")]
    except ValueError as error:
        raise SystemExit(f"{path}: {error}") from None
    calls += [form for call in calls if "three_forms" in call.flags for form in other_forms(call)]
    return Chapter(path.stem, title.lstrip("# "), sorted(calls, key=lambda call: call.name))


def read_table(top: Path) -> list[Chapter]:
    return [read_chapter(path) for path in sorted(top.glob("bindings/calls/*.txt"))]
