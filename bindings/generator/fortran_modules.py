"""The Fortran side: mpif.h, and the modules mpi and mpi_f08. They hold only declarations."""

import re
import string
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from .fortran_calls import PREDEFINED, Procedure, procedures
from .table import HANDLES, STRINGS, Call, Parameter

NOTICE = "! Generated from bindings/calls by bindings/generator. Do not edit."
WIDE_INTEGERS = {"MPI_Aint": "MPI_ADDRESS_KIND", "MPI_Count": "MPI_COUNT_KIND",
                 "MPI_Offset": "MPI_OFFSET_KIND"}
PREFIXES = ("", "P")
# Under -fdefault-real-8, DOUBLE PRECISION has 16 bytes.
RESULTS = {"double": "real(8)", "Aint": "integer(8)"}
OWN_CONSTANTS = {"MPI_ADDRESS_KIND": 8, "MPI_COUNT_KIND": 8, "MPI_OFFSET_KIND": 8,
                 "MPI_INTEGER_KIND": 4, "MPI_STATUS_SIZE": 8, "MPI_SOURCE": 1, "MPI_TAG": 2,
                 "MPI_ERROR": 3}

# Programs take these from other MPIs' mpi_f08, above all for MPI_Win_allocate. Not all of
# iso_c_binding, since a program cannot use a name that is passed on for anything else.
PASSED_ON = ("c_ptr", "c_null_ptr", "c_f_pointer", "c_loc", "c_associated", "c_sizeof", "c_char",
             "c_int", "c_int32_t", "c_int64_t", "c_size_t", "c_intptr_t", "c_float", "c_double")

# mpif.h cannot check a call's arguments, so it refuses -fdefault-integer-8 and its kin outright.
# They make the inner interface ambiguous, and gfortran's error then quotes its names.
INTEGER_CHECK = ["interface", "subroutine MPI_KIND_CHECK", "interface MPI_NEEDS_4_BYTE_INTEGERS",
                 "subroutine MPI_DEFAULT_INTEGER(a)", "integer a", "end subroutine",
                 "subroutine MPI_8_BYTE_INTEGER(a)", "integer(8) a", "end subroutine",
                 "end interface", "end subroutine", "end interface"]

LONGEST_LINE = 66

# With INTENT(OUT), gfortran 12 gives a call the line of an earlier statement.
WRITTEN = ", intent(inout)"


def wrapped(line: str) -> list[str]:
    return " &\n        ".join(textwrap.wrap(line, 90)).splitlines()


def read_constants(top: Path) -> dict[str, tuple[str, int]]:
    """The C type and the value of each constant of the C header that Fortran has too."""
    constants = {name: ("int", value) for name, value in OWN_CONSTANTS.items()}
    text = (top / "mpi.h").read_text() + (top / "mpi_legacy.h").read_text()
    for name, value in re.findall(r"^#define (MPI_(?!T_|F_)[A-Z0-9_]+) (.*)", text, re.M):
        if value in constants:
            constants[name] = constants[value]
        elif match := re.fullmatch(r"\(?(?:\(MPI_(\w+)\))?(-?\w+)\)?", value):
            # Fortran's strings have no final null.
            number = int(match[2], 0) - name.startswith("MPI_MAX_")
            constants[name] = (match[1] or "int", number)
    return constants


def declare_constants(top: Path, f08: bool) -> Iterator[str]:
    for name, (kind, value) in read_constants(top).items():
        if kind in HANDLES and f08:
            yield f"type(MPI_{kind}), parameter :: {name} = MPI_{kind}({value})"
        else:
            yield f"integer{'(8)' * (kind == 'Offset')}, parameter :: {name} = {value}"
    for name in ("MPI_SUBARRAYS_SUPPORTED", "MPI_ASYNC_PROTECTS_NONBLOCKING"):
        yield f"logical, parameter :: {name} = .{str(f08).lower()}."

    # In the order of `struct marks` in bindings/fortran/marks.h.
    status, size = ("type(MPI_Status)", "") if f08 else ("integer", "8, ")
    marks = [("integer", "BOTTOM", ""), ("integer", "IN_PLACE", ""),
             ("integer", "BUFFER_AUTOMATIC", ""), ("integer", "ERRCODES_IGNORE", "(1)"),
             ("integer", "UNWEIGHTED", "(1)"), ("integer", "WEIGHTS_EMPTY", "(1)"),
             (status, "STATUS_IGNORE", "" if f08 else "(8)"),
             (status, "STATUSES_IGNORE", f"({size}1)"), ("character", "ARGV_NULL", "(1)"),
             ("character", "ARGVS_NULL", "(1, 1)"), ("character", "MARKS_PADDING", "(6)")]
    for kind, name, shape in marks:
        yield f"{kind} :: MPI_{name}{shape}"
        yield f"common /mpimarks/ MPI_{name}"


def item_type(p: Parameter, procedure: Procedure) -> str:
    if p.kind in (*HANDLES, "Status"):
        return f"type(MPI_{p.kind})" if procedure.f08 else "integer"
    if p.kind in STRINGS:
        return "character(len=*)"
    if p.kind == "address":
        return "type(c_ptr)"
    c_type = "MPI_Aint" if p.kind == "value" else p.c_type(procedure.wide)
    if c_type in WIDE_INTEGERS:
        return f"integer({WIDE_INTEGERS[c_type]})"
    return "logical" if p.kind == "logical" else "integer"


def array_shape(p: Parameter, f08: bool) -> str:
    if p.kind == "Status" and not f08:
        return "(MPI_STATUS_SIZE, *)" if p.is_array else "(MPI_STATUS_SIZE)"
    shapes = {"range": "(3, *)", "argv": "(*)", "commands": "(*)", "argvs": "(count, *)"}
    return shapes.get(p.kind, "(*)" if p.is_array else "")


def declare(p: Parameter, procedure: Procedure) -> Iterator[str]:
    # TARGET tells the optimiser that MPI may keep the address.
    if p.kind == "buffer" and procedure.f08:
        intent = "" if p.is_written or "takes_address" in procedure.call.flags else ", intent(in)"
        lasting = "" if procedure.is_blocking else ", asynchronous"
        yield f"type(*), dimension(..), target{lasting}{intent} :: {p.name}"
    elif p.kind in ("buffer", "address") and not procedure.f08:
        yield f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {p.name}"
        yield f"type(*), target :: {p.name}(*)"
    elif p.is_callback:
        yield f"procedure(MPI_{p.kind}) :: {p.name}" if procedure.f08 else f"external :: {p.name}"
    else:
        attribute = ", intent(in)"
        if p.kind == "value" and procedure.call.makes_request:
            attribute = ", target"
        elif p.is_written:
            is_plain = procedure.f08 and not p.is_array and p.kind not in ("Status", "value")
            attribute = WRITTEN if is_plain and p.kind != "string" else ""
        yield f"{item_type(p, procedure)}{attribute} :: {p.name}{array_shape(p, procedure.f08)}"


def interface_body(procedure: Procedure, prefix: str) -> Iterator[str]:
    """Every name needs a body of its own. For one declared by PROCEDURE(another), gfortran takes
    the parameters from its first call, and then passes the arrays of later calls wrongly."""
    names = [p.name for p in procedure.parameters] + ["ierror"] * procedure.has_ierror
    unit = "subroutine" if procedure.result == "void" else "function"
    start = f"{unit} {prefix}{procedure.name}({', '.join(names)})"
    yield from wrapped(f"{RESULTS.get(procedure.result, '')} {start}".strip())
    yield "    import"
    for p in procedure.parameters:
        yield from ("    " + line for line in declare(p, procedure))
    if procedure.has_ierror:
        yield f"    integer{(', optional' + WRITTEN) * procedure.f08} :: ierror"
    yield f"end {unit}"


def module(name: str, uses: Iterable[str], lines: Iterable[str]) -> list[str]:
    return [NOTICE, f"module {name}", *uses, "implicit none", *lines, "end module"]


def handles_module() -> list[str]:
    lines = []
    for kind in HANDLES:
        lines += [f"type, bind(c) :: MPI_{kind}", "    integer :: MPI_VAL", "end type"]
    operators = [(operator, kind, f"{word}_{kind}") for kind in HANDLES
                 for operator, word in (("==", "same"), ("/=", "other"))]
    for operator, _, function in operators:
        lines += [f"private :: {function}", f"interface operator({operator})",
                  f"    module procedure {function}", "end interface"]
    lines.append("contains")
    for operator, kind, function in operators:
        lines += [f"elemental logical function {function}(a, b)",
                  f"    type(MPI_{kind}), intent(in) :: a, b",
                  f"    {function} = a%MPI_VAL {operator} b%MPI_VAL", "end function"]
    return module("mpi_handles", [], lines)


def mpi_declarations(top: Path, calls: list[Call]) -> Iterator[str]:
    yield from declare_constants(top, False)
    yield from (f"external :: {name}" for name in PREDEFINED if not name.endswith("_C"))
    for procedure in (p for call in calls for p in procedures(call) if not p.f08):
        for prefix in PREFIXES:
            yield from ("interface", *interface_body(procedure, prefix), "end interface")


def mpi_f08_declarations(top: Path, calls: list[Call]) -> Iterator[str]:
    yield from declare_constants(top, True)
    yield from (f"procedure({interface}) :: {name}"
                for name, (interface, _) in PREDEFINED.items() if interface)
    for call in calls:
        specifics = [p for p in procedures(call) if p.f08]
        if not specifics:
            continue
        # A generic name cannot tell two forms apart by a callback's type.
        generic = "MPI_" + (call.name if any(p.is_callback for p in call.parameters)
                            else call.name.removesuffix("_c"))
        for prefix in PREFIXES:
            yield f"interface {prefix}{generic}"
            yield from (line for p in specifics for line in interface_body(p, prefix))
            yield "end interface"


def mpi_module(top: Path, calls: list[Call]) -> list[str]:
    return module("mpi", ["use mpi_types"], mpi_declarations(top, calls))


def mpi_f08_module(top: Path, calls: list[Call]) -> list[str]:
    uses = wrapped(f"use, intrinsic :: iso_c_binding, only: {', '.join(PASSED_ON)}")
    return module("mpi_f08", [*uses, "use mpi_types", "use mpi_f08_callbacks"],
                  mpi_f08_declarations(top, calls))


def any_buffer_interfaces(calls: list[Call]) -> Iterator[str]:
    """Without these, gfortran refuses a file that passes two types of buffer to one call. They
    check only how many arguments there are: programs that use mpif.h expect no more. The PMPI_
    names get none, which halves the time that each INCLUDE takes."""
    yield "interface"
    for p in (p for call in calls for p in procedures(call) if not p.f08 and p.has_buffer):
        has_string = p.parameters[0].kind == "string"
        names = list(string.ascii_lowercase[:len(p.parameters)]) + ["ierror"] * p.has_ierror
        # The compiler's error names the first that is missing.
        if len(f"subroutine {p.name}({','.join(names)})") > LONGEST_LINE:
            names[-1] = "ierr"
        unchecked = ",".join(names[has_string:])
        yield f"subroutine {p.name}({','.join(names)})"
        yield from ["character(len=*) :: a"] * has_string
        yield f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {unchecked}"
        yield f"integer, target, dimension(*) :: {unchecked}"
        yield "end subroutine"
    yield "end interface"


def mpif_header(top: Path, calls: list[Call], with_interfaces: bool) -> Iterator[str]:
    """Valid in both fixed and free form: columns 7 to 72, and no continuation."""
    lines = [*declare_constants(top, False), *INTEGER_CHECK]
    lines += [f"external :: {name}" for name in PREDEFINED if not name.endswith("_C")]
    lines += [f"{RESULTS[p.result]}, external :: {p.name}, P{p.name}"
              for call in calls for p in procedures(call) if not p.f08 and p.result in RESULTS]
    lines += any_buffer_interfaces(calls) if with_interfaces else []
    yield NOTICE
    for line in lines:
        assert len(line) <= LONGEST_LINE, line
        yield line if line.startswith("!") else " " * 6 + line


def table_for_wrapper(calls: list[Call]) -> Iterator[str]:
    """For tools/wrappers/call_arguments.awk."""
    for p in (p for call in calls for p in procedures(call) if not p.f08 and p.has_ierror):
        status_at = next((i for i, q in enumerate(p.parameters, 1) if q.kind == "Status"), 0)
        names = [q.name + item_type(q, p)[len("integer"):]
                 if item_type(q, p).startswith("integer(") and not q.is_array else q.name
                 for q in p.parameters]
        yield " ".join([p.name, str(status_at), *names, "ierror"])
