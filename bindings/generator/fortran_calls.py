"""Which calls Fortran has, with which parameters, under which names."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from .table import Call, Parameter, read_chapter

# The predefined callbacks: the interface of each, and its function in bindings/fortran/callbacks.c.
PREDEFINED = {
    "MPI_NULL_COPY_FN": ("", "copy_nothing"),
    "MPI_DUP_FN": ("", "copy_integer"),
    "MPI_NULL_DELETE_FN": ("", "delete_nothing"),
    "MPI_CONVERSION_FN_NULL": ("MPI_Datarep_conversion_function", "convert_nothing"),
    "MPI_CONVERSION_FN_NULL_C": ("MPI_Datarep_conversion_function_c", "convert_nothing"),
    **{f"MPI_{kind.upper()}_{name}_FN": (f"MPI_{kind}_{action}_attr_function", function)
       for kind in ("Comm", "Type", "Win")
       for name, action, function in (("NULL_COPY", "copy", "copy_nothing"),
                                      ("DUP", "copy", "copy_address"),
                                      ("NULL_DELETE", "delete", "delete_nothing"))},
}


@dataclass(frozen=True)
class Procedure:
    """One specific procedure: MPI_Send, MPI_Send_f08ts or MPI_Send_c_f08ts."""
    call: Call
    f08: bool
    wide: bool = False

    @property
    def parameters(self) -> list[Parameter]:
        return [p for p in self.call.parameters
                if not self.call.has("argc") or p.kind not in ("argc", "argv")]

    @property
    def has_buffer(self) -> bool:
        return any(p.kind == "buffer" for p in self.parameters)

    @property
    def is_blocking(self) -> bool:
        """Whether the standard has the call move its data before it returns."""
        kinds = [p.kind for p in self.parameters]
        return ("Datatype" in kinds and "Win" not in kinds and not self.call.makes_request
                and "split" not in self.call.flags)

    @property
    def has_ierror(self) -> bool:
        return "returns" not in self.call.flags and "variadic" not in self.call.flags

    @property
    def result(self) -> str:
        return self.call.flags.get("returns", "void")

    @property
    def c_name(self) -> str:
        return self.call.name + ("_c" if self.wide else "")

    @property
    def name(self) -> str:
        suffix = "_f08ts" if self.has_buffer else "_f08"
        return "MPI_" + self.c_name + (suffix if self.f08 else "")


def with_logicals(call: Call) -> Call:
    """C has to take Fortran's own LOGICAL values as buffers."""
    return replace(call, parameters=tuple(
        replace(p, kind="logical") if p.kind == "buffer" else p for p in call.parameters))


def procedures(call: Call) -> list[Procedure]:
    if "c_only" in call.flags:
        return []
    if "logical_buffers" in call.flags:
        call = with_logicals(call)
    found = [] if "wide" in call.flags else [Procedure(call, False)]
    if "old" not in call.flags:
        found.append(Procedure(call, True))
        # A generic name cannot tell an address from a count, since both have 8 bytes.
        if any(p.kind in ("count", "number", "displacement") for p in call.parameters):
            found.append(Procedure(call, True, True))
    return found


def spellings(name: str) -> list[str]:
    return [name.lower() + "_", name.lower(), name.lower() + "__", name.upper()]


def own_calls(top: Path) -> list[Call]:
    return read_chapter(top / "bindings/fortran/calls.txt").calls


def special_functions(top: Path) -> set[str]:
    text = (top / "bindings/fortran/special.h").read_text()
    return set(re.findall(r"^int (fortran_\w+)\(", text, re.M))
