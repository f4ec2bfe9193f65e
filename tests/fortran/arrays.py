"""mpi_f08: generates every way to make an array, times every way to pass it, times each kind of
call. A case sends the array and receives into it, and compares with Fortran's own assignment.

Arguments: the compiler's flags. Each case runs on a stack that is full of each of GARBAGE in turn,
since gfortran leaves a part of some descriptors unset.
"""

import itertools
import re
import subprocess
import sys
from dataclasses import dataclass

GARBAGE = [0, 8, 12, 16, 24, 48, 777, -1]
VERSION = int(subprocess.check_output(["mpifort", "-dumpversion"], text=True).split(".")[0])


@dataclass(frozen=True)
class Type:
    name: str
    declared: str
    value: str  # of the integer i
    datatype: str
    is_number: bool = True


TYPES = [Type("i4", "integer", "i", "MPI_INTEGER"),
         Type("r8", "real(8)", "i * 0.5d0", "MPI_DOUBLE_PRECISION"),
         Type("i1", "integer(1)", "int(i, 1)", "MPI_INTEGER1"),
         Type("c4", "complex", "cmplx(i, -i)", "MPI_COMPLEX"),
         Type("text", "character(3)", "achar(i) // 'x' // achar(i + 1)", "text_type", False),
         Type("r4", "real", "real(i)", "MPI_REAL"),
         Type("pair", "type(pair)", "pair(i, -i)", "pair_type", False)]
REAL, TEXT = TYPES[5], TYPES[4]


@dataclass(frozen=True)
class Maker:
    """Makes the array `view` from `flat`(24) or `grid`(4, 6). In the text, T is the type."""
    name: str
    declarations: str
    statements: str
    rank: int = 1
    view: str = "a"
    whole: str = ""  # the variable that holds the view, if it holds more
    types: tuple = tuple(TYPES)
    is_part: bool = False  # of each element: gfortran copies it, unless a pointer argument hides it
    is_value: bool = False
    is_fleeting: bool = False  # so only the two blocking calls may take it

    def last_step(self, way):
        if self.is_fleeting and way == "directly":
            return 2
        return LAST_SEND if self.is_value else len(STEPS)

    @property
    def is_allocated(self):
        return "allocatable" in self.declarations or "box" in self.declarations

    def has(self, attribute):
        return self.view == "a" and bool(re.search(rf"{attribute}[^;]*:: a\(", self.declarations))


def by_intrinsic(name, expression, rank=1, numbers=False):
    types = tuple(t for t in TYPES if t.is_number or not numbers)
    shape = ",".join(":" * rank)
    return [Maker(name, f"T, allocatable :: a({shape})", f"a = {expression}", rank, types=types),
            Maker(f"the value of {name}", "", "", rank, expression, types=types, is_value=True)]


def parts(name, declarations, statements, view, **options):
    return [Maker(name, declarations, statements, view=view, whole="w", is_part=True, **options),
            Maker(f"a pointer to {name}", f"{declarations}; T, pointer :: a(:)",
                  f"{statements}; a => {view}", whole="w", is_part=True, **options)]


FILL = "call fill_T(w, size(w))"
MAKERS = [
    Maker("a local array", "T :: a(24)", "a = flat"),
    Maker("a saved array from 0", "T, save :: a(0:3, 0:5)", "a = grid", 2),
    Maker("an automatic array", "T :: a(-1:n - 2)", "a = flat"),
    Maker("ALLOCATE from 0", "T, allocatable :: a(:)", "allocate(a(0:23)); a(:) = flat"),
    Maker("ALLOCATE with a source", "T, allocatable :: a(:,:)", "allocate(a, source=grid)", 2),
    Maker("an assignment", "T, allocatable :: a(:)", "a = flat"),
    Maker("a new size", "T, allocatable :: a(:)", "a = flat(:5); a = reshape(grid, [n])"),
    Maker("no elements", "T, allocatable :: a(:)", "a = pack(flat, .false.)"),
    Maker("MOVE_ALLOC", "T, allocatable :: a(:); T, allocatable :: b(:)",
          "b = cshift(flat, 1); call move_alloc(b, a)"),
    Maker("a target", "T, allocatable, target :: a(:)", "a = reshape(grid, [n])"),
    Maker("a function", "T, allocatable :: a(:)", "a = reshaped_T(grid)"),
    Maker("an INTENT(OUT) argument", "T, allocatable :: a(:)", "call reshape_T(grid, a)"),
    Maker("an allocatable component", "type(box_T) :: b", "b%a = reshape(grid, [n])", view="b%a"),
    Maker("a component on the heap", "type(box_T), allocatable :: b(:)",
          "allocate(b(2)); call reshape_T(grid, b(2)%a)", view="b(2)%a"),
    Maker("a deferred length", "character(:), allocatable :: a(:)", "a = cshift(flat, 2)",
          view="a(:)", types=(TEXT,)),
    Maker("a pointer from 0", "T, pointer :: a(:); T, target :: w(24)", "w = flat; a(0:) => w",
          whole="w"),
    Maker("a pointer to a row", "T, pointer :: a(:); T, allocatable, target :: w(:,:)",
          "w = reshape(flat, [2, 12]); a => w(2, :)", whole="w"),
    Maker("a remapped pointer", "T, pointer :: a(:,:); T, target :: w(24)",
          "w = flat; a(0:3, 0:5) => w", 2, whole="w"),
    Maker("the value of a function", "", "", view="reshaped_T(grid)", is_value=True,
          is_fleeting=True),
    Maker("a constructor", "", "", view="[flat(3:), flat(:2)]", is_value=True),
    Maker("a vector subscript", "", "", view="flat([7, 2, 9])", is_value=True, is_fleeting=True),
    Maker("a sum", "", "", view="flat + flat", is_value=True, types=tuple(TYPES[:2])),
    *by_intrinsic("RESHAPE", "reshape(grid, [n])"),
    *by_intrinsic("RESHAPE to rank 3", "reshape(flat, [4, n / 12, 3])", 3),
    *by_intrinsic("PACK", "pack(flat, mask)"),
    *by_intrinsic("UNPACK", "unpack(flat, mask, flat)"),
    *by_intrinsic("CSHIFT", "cshift(grid, n - 23, 2)", 2),
    *by_intrinsic("EOSHIFT", "eoshift(flat, n - 22, flat(1))"),
    *by_intrinsic("SPREAD", "spread(flat(:4), 2, n / 8)", 2),
    *by_intrinsic("TRANSPOSE", "transpose(grid)", 2),
    *by_intrinsic("SUM", "sum(grid(:2, :), n - 23)", numbers=True),
    *by_intrinsic("MATMUL", "matmul(grid(:, :1), grid(:1, :) / grid(:1, :))", 2, numbers=True),
    *parts("components", "type(record_T), target :: w(8)", FILL, "w%x"),
    *parts("saved components", "type(record_T), target, save :: w(8)", FILL, "w%first"),
    *parts("thread-private components",
           "type(record_T), target, save :: w(8)\n!$omp threadprivate(w)\ninteger :: unused", FILL,
           "w%x"),
    *parts("allocated components", "type(record_T), allocatable, target :: w(:)",
           f"allocate(w(8)); {FILL}", "w%x"),
    *parts("substrings", "character(5), target :: w(24)", "w = '<' // flat // '>'", "w(:)(2:4)",
           types=(TEXT,)),
    *parts("imaginary parts", "complex, target :: w(24)", "w = cmplx(-flat, flat)", "w(:)%im",
           types=(REAL,))[VERSION in (12, 13):],  # which crash on the first of the two
]

SECTIONS = {1: ["", "(2:5)", "(::3)", "(6:2:-2)", "(3:2)"],
            2: ["", "(:, 2)", "(2, :)", "(2:3, ::2)", "(3:1:-1, :)"],
            3: ["", "(:, :, 2)", "(2, :, :)", "(::2, 2:1:-1, 2:)"]}

# The argument x of a procedure that makes the calls. R is one colon for each dimension.
DUMMIES = {"shape": "T :: x(R)", "shape_from_0": "T, target :: x(Z)",
           "contiguous": "T, contiguous :: x(R)", "optional": "T, optional :: x(R)",
           "size": "T :: x(0:*)", "explicit": "T :: x(0:count - 1)", "rank": "T :: x(..)",
           "any_rank": "type(*) :: x(..)", "any_shape": "type(*) :: x(R)",
           "class": "class(*) :: x(R)", "base": "class(named) :: x(R)",
           "allocatable": "T, allocatable :: x(R)", "allocatable_rank": "T, allocatable :: x(..)",
           "pointer": "T, pointer :: x(R)", "pointer_rank": "T, pointer :: x(..)",
           "pointer_section": "T, pointer :: x(R)"}

ITEMS, SELF = "count, item", "MPI_COMM_SELF"
WAIT = "call MPI_Wait(request, MPI_STATUS_IGNORE)"
AWAY = "0_MPI_ADDRESS_KIND, count, item, win"
# Each moves FROM to TO. `later` overwrites what the compiler has freed, and is false after a
# refusal.
CALLS = {
    "Sendrecv": f"call MPI_Sendrecv(FROM, {ITEMS}, 0, 0, TO, {ITEMS}, 0, 0, {SELF}, "
                "MPI_STATUS_IGNORE)",
    "Allreduce": f"call MPI_Allreduce(FROM, TO, {ITEMS}, op, {SELF})",
    "Iallgather": f"call MPI_Iallgather(FROM, {ITEMS}, TO, {ITEMS}, {SELF}, request)\n"
                  f"if (later()) {WAIT}",
    "Allgather_init": f"call MPI_Allgather_init(FROM, {ITEMS}, TO, {ITEMS}, {SELF}, MPI_INFO_NULL, "
                      "request)\nif (later()) call run_once",
}
SENDS = {"Issend": f"call MPI_Issend(FROM, {ITEMS}, 0, 0, {SELF}, request)\n"
                   "if (later()) call receive_wire",
         "Put": f"call MPI_Put(FROM, {ITEMS}, 0, {AWAY})\ncall MPI_Win_flush(0, win)",
         "File_iwrite_at": f"call MPI_File_iwrite_at(file, 0_8, FROM, {ITEMS}, request)\n"
                           "if (later()) call read_wire"}
RECEIVES = {"Irecv": f"call MPI_Irecv(TO, {ITEMS}, 0, 0, {SELF}, request)\n"
                     "if (later()) call send_wire",
            "Get": f"call MPI_Get(TO, {ITEMS}, 0, {AWAY})\n"
                   "if (later()) call MPI_Win_flush(0, win)",
            "File_iread_at": f"call write_wire\ncall MPI_File_iread_at(file, 0_8, TO, {ITEMS}, "
                             f"request)\nif (later()) {WAIT}",
            "File_read_at_all_begin":
                f"call write_wire\ncall MPI_File_read_at_all_begin(file, 0_8, TO, {ITEMS})\n"
                "call MPI_File_read_at_all_end(file, TO, MPI_STATUS_IGNORE)"}
STEPS = [*((name, text, "FROM", "TO") for name, text in {**CALLS, **SENDS}.items()),
         *((name, text, "TO", "FROM") for name, text in {**CALLS, **RECEIVES}.items())]
LAST_SEND = len(CALLS) + len(SENDS)
# Those that need the array itself after they return, and so refuse the compiler's copy.
KEEPING = [number for number, (name, _, role, _) in enumerate(STEPS, 1)
           if name.endswith("_init") or role == "TO" and name in ("Iallgather", "Irecv")]
# Before version 12, nothing shows that an array is the compiler's copy.
UNSEEN = [number for number, (name, *_) in enumerate(STEPS, 1)
          if number in KEEPING or name in ("Issend", "Iallgather")]

SUPPORT = f"""
module support
use mpi_f08
implicit none
type named
integer :: key
end type
type, extends(named) :: pair
integer :: other
end type
integer(1), target :: wire(400)
integer(1), allocatable :: saved(:), around(:)
integer :: step, count, failures = 0, runs = 0
integer(8) :: garbage
logical :: refused, may_refuse, mask(24)
character(200) :: title
type(MPI_Datatype) :: item, text_type, pair_type
type(MPI_Op) :: op, any_op
type(MPI_Request) :: request
type(MPI_Win) :: win
type(MPI_File) :: file
contains
subroutine soil
integer(8), volatile :: stack(4000)
integer(8), allocatable, volatile :: heap(:)
integer :: size
stack = garbage
do size = 2, 30, 2
allocate(heap(size)); heap = garbage; deallocate(heap)
end do
end subroutine
logical function later()
call soil
later = .not. refused
end function
subroutine note_error(comm, code)
type(MPI_Comm) :: comm
integer :: code
refused = .true.
call expect(code == MPI_ERR_BUFFER .and. may_refuse .and. any(step == {KEEPING}), 'refused')
end subroutine
subroutine never_called(in, inout, length, datatype)
use iso_c_binding
type(c_ptr), value :: in, inout
integer :: length
type(MPI_Datatype) :: datatype
error stop 'one rank has nothing to combine'
end subroutine
subroutine expect(holds, what)
logical :: holds
character(*) :: what
character(22), parameter :: names(*) = [character(22) :: {str([s[0] for s in STEPS])[1:-1]}]
if (holds) return
failures = failures + 1
print '(7a,i0)', trim(title), ': ', trim(names(step)), merge(' from it', ' into it', &
    step <= {LAST_SEND}), ': ', what, ', with garbage ', garbage
end subroutine
subroutine begin(bytes, elements)
integer(1) :: bytes(:)
integer :: elements
saved = bytes
count = elements
wire = 99
wire(:size(bytes)) = ieor(bytes, 1_1)
refused = .false.
runs = runs + 1
end subroutine
subroutine finish(bytes)
integer(1) :: bytes(:)
if (refused) return
call expect(all(bytes == merge(saved, ieor(saved, 1_1), step <= {LAST_SEND})), 'wrong array')
call expect(all(wire(:size(bytes)) == bytes) .and. all(wire(size(bytes) + 1:) == 99), 'wrong data')
end subroutine
subroutine run(case, name, last_step, is_copied)
external :: case
character(*) :: name
integer :: last_step, j
logical :: is_copied
integer(8), parameter :: values(*) = {GARBAGE}
title = name
may_refuse = is_copied
do j = 1, size(values)
garbage = values(j)
do step = 1, last_step
if (is_copied .and. .{VERSION < 12}. .and. any(step == {UNSEEN})) cycle
call soil
call case(24)
end do
end do
end subroutine
subroutine run_once
call MPI_Start(request)
{WAIT}
call MPI_Request_free(request)
end subroutine
subroutine receive_wire
call MPI_Recv(wire, {ITEMS}, 0, 0, {SELF}, MPI_STATUS_IGNORE)
{WAIT}
end subroutine
subroutine send_wire
call MPI_Send(wire, {ITEMS}, 0, 0, {SELF})
{WAIT}
end subroutine
subroutine read_wire
{WAIT}
call MPI_File_read_at(file, 0_8, wire, {ITEMS}, MPI_STATUS_IGNORE)
end subroutine
subroutine write_wire
call MPI_File_write_at(file, 0_8, wire, {ITEMS}, MPI_STATUS_IGNORE)
end subroutine
end module
"""

TYPE_MODULE = """
module with_T
use support
implicit none
private
public :: run_T
type box_T
T, allocatable :: a(:)
end type
type record_T
T :: first, x, last
end type
T :: flat(24), grid(4, 6)
contains
subroutine prepare_T
integer :: i
flat = [(VALUE, i = 33, 56)]
grid = reshape(flat, [4, 6])
item = DATATYPE
op = OP
end subroutine
subroutine fill_T(w, n)
integer :: n
type(record_T) :: w(n)
w%first = flat(:n); w%x = flat(9:8 + n); w%last = flat(17:16 + n)
end subroutine
function reshaped_T(from) result(a)
T :: from(:, :)
T, allocatable :: a(:)
a = reshape(from, [size(from)])
end function
subroutine reshape_T(from, a)
T :: from(:, :)
T, allocatable, intent(out) :: a(:)
a = reshape(from, [size(from)])
end subroutine
PROCEDURES
subroutine run_T
RUNS
end subroutine
end module
"""

MAIN = """
program arrays
use support
USES
implicit none
type(MPI_Errhandler) :: handler
integer :: i
call MPI_Init()
call MPI_Comm_create_errhandler(note_error, handler)
call MPI_Comm_set_errhandler(MPI_COMM_SELF, handler)
call MPI_Type_contiguous(3, MPI_CHARACTER, text_type); call MPI_Type_commit(text_type)
call MPI_Type_contiguous(2, MPI_INTEGER, pair_type); call MPI_Type_commit(pair_type)
call MPI_Op_create(never_called, .true., any_op)
call MPI_Win_create(wire, 400_8, 1, MPI_INFO_NULL, MPI_COMM_SELF, win)
call MPI_Win_lock_all(0, win)
call MPI_File_open(MPI_COMM_SELF, 'file', MPI_MODE_CREATE + MPI_MODE_RDWR + &
    MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, file)
call MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL)
mask = [(mod(i, 3) > 0, i = 1, 24)]
RUNS
call MPI_File_close(file)
call MPI_Win_unlock_all(win)
call MPI_Win_free(win)
call MPI_Finalize()
print '(i0,a,i0,a)', runs, ' runs, ', failures, ' failures'
if (failures > 0) error stop 1
end program
"""


def typed(text, type):
    return re.sub(r"\bT\b", type.declared, re.sub(r"_T\b", "_" + type.name, text))


def calls(array, last=len(STEPS)):
    lines = ["select case (step)"]
    for number, (_, text, role, other) in enumerate(STEPS[:last], 1):
        lines += [f"case ({number})", re.sub(rf"\b{other}\b", "wire", text).replace(role, array)]
    return "\n".join([*lines, "end select"])


def passer(way, rank):
    dummy = DUMMIES[way].replace("R", ",".join(":" * rank)).replace("Z", ",".join(["0:"] * rank))
    array = f"x({','.join(['::1'] * rank)})" if way == "pointer_section" else "x"
    return f"subroutine {way}_{rank}(x)\n{dummy}\n{calls(array)}\nend subroutine"


def rank_of(maker, section):
    return sum(":" in part for part in section.split(",")) if section else maker.rank


def ways(maker, section):
    """How the array can be passed, leaving out what gfortran itself gets wrong. Parts of
    allocated elements behind a pointer or a base class need version 12: see docs/fortran.md."""
    whole = not section
    found = ["directly"]
    if not maker.is_part:
        found += ["shape", "shape_from_0", "contiguous", "optional", "size", "explicit", "rank"]
        found += ["any_rank"]
        found += ["any_shape"] * (VERSION > 12 or VERSION == 12 and not maker.is_allocated)
        found += ["class", "associate"] * (not maker.is_value)
        found += ["base"] * (not maker.is_value and (VERSION == 12 or whole and not maker.whole))
    if whole and maker.has("allocatable"):
        found += ["allocatable", "allocatable_rank"]
    if whole and maker.has("pointer") and (VERSION == 12 or "allocated" not in maker.name):
        found += ["pointer", "pointer_section"] + ["pointer_rank"] * ("allocated" not in maker.name)
    return found


def case(number, maker, section, way):
    array = maker.view + section
    if way == "directly":
        transfer = calls(array, maker.last_step(way))
    elif way == "associate":
        transfer = f"associate (x => {array})\n{calls('x')}\nend associate"
    else:
        transfer = f"call {way}_{rank_of(maker, section)}({array})"
    whole = maker.whole or (maker.view if section else "")
    lines = [f"subroutine case_{number}(n)", "integer :: n",
             maker.declarations, "call prepare_T", maker.statements,
             f"call begin(transfer([{array}], wire), size({array}))"]
    if whole:
        lines.append(f"around = transfer([{whole}], wire)")
    lines += [transfer, f"call finish(transfer([{array}], wire))"]
    if whole:  # one bit of each byte that was received has changed, and no other
        lines.append(f"call expect(sum(int(ieor(around, transfer([{whole}], wire)))) == "
                     f"merge(0, size(saved), refused .or. step <= {LAST_SEND}), 'wrong rest')")
    return "\n".join([*lines, "end subroutine"])


def cases():
    """The types take turns, as do the sections, so that each meets every maker and every way."""
    turn = itertools.count()
    for maker in MAKERS:
        has_sections = not (maker.is_value or maker.is_part or maker.view.endswith(")")
                            or maker.name == "no elements")
        sections = SECTIONS[maker.rank] if has_sections else [""]
        for place, section in enumerate(sections):
            for index, way in enumerate(ways(maker, section)):
                type = maker.types[next(turn) % len(maker.types)]
                if way == "base":
                    type = TYPES[-1]
                takes_turn = (index + len(maker.name)) % max(len(sections) - 1, 1) == place - 1
                if type == TEXT and (VERSION < 12 or VERSION < 13 and way == "class"):
                    continue  # gfortran loses the length
                if type in maker.types and (not section or takes_turn):
                    yield maker, section, type, way


def module(type, found):
    passers = sorted({(way, rank_of(maker, section)) for maker, section, _, way in found
                      if way in DUMMIES})
    procedures, runs = [passer(*each) for each in passers], []
    for number, (maker, section, _, way) in enumerate(found):
        procedures.append(case(number, maker, section, way))
        is_copied = way == "directly" and (maker.is_part or maker.is_value)
        # Once its procedure is inlined, an array that counts from 0 looks like a copy.
        is_copied |= ("-O0" not in sys.argv and way.endswith("rank")
                      and (maker.is_value or maker.name == "a remapped pointer"))
        runs.append(f"call run(case_{number}, '{maker.name}{section}, T, {way}', "
                    f"{maker.last_step(way)}, .{is_copied}.)")
    return typed(TYPE_MODULE.replace("VALUE", type.value).replace("DATATYPE", type.datatype)
                 .replace("OP", "MPI_SUM" if type.is_number else "any_op")
                 .replace("PROCEDURES", "\n".join(procedures))
                 .replace("RUNS", "\n".join(runs)), type)


def program():
    found = list(cases())
    modules = [module(type, [each for each in found if each[2] == type]) for type in TYPES]
    main = (MAIN.replace("USES", "\n".join(f"use with_{type.name}" for type in TYPES))
            .replace("RUNS", "\n".join(f"call run_{type.name}" for type in TYPES)))
    return "\n".join([SUPPORT, *modules, main])


with open("arrays.f90", "w") as source:
    source.write(program())
subprocess.run(["mpifort", "-g0", "-w", "-ffree-line-length-none", *sys.argv[1:], "arrays.f90",
                "-o", "arrays"], check=True)
sys.exit(subprocess.run(["mpiexec", "-n", "1", "./arrays"]).returncode)
