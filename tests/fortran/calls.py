"""With mpif.h, mpifort refuses a call without ierror, or with too small a status."""

import os
import re
import subprocess
import sys
from pathlib import Path

TOP = Path(os.environ["TOP_SRCDIR"])
sys.path.insert(0, str(TOP))
from bindings.generator import fortran_calls, table  # noqa: E402

CALLS = [call for chapter in table.read_table(TOP) for call in chapter.calls]
PROCEDURES = [p for call in CALLS + fortran_calls.own_calls(TOP)
              for p in fortran_calls.procedures(call) if not p.f08 and p.has_ierror]
DECLARATIONS = ["integer scalar, short(3), whole(MPI_STATUS_SIZE), n, ierr"]


def arguments_of(procedure: fortran_calls.Procedure, status: str) -> list[str]:
    return [status if p.kind == "Status" else "'a,('" if p.kind == "string" else "n"
            for p in procedure.parameters]


def errors_in(name: str, lines: list[str], *flags: str) -> dict[int, str]:
    Path(name).write_text("\n".join(lines) + "\n")
    run = subprocess.run(["mpifort", "-fsyntax-only", "-w", *flags, name], capture_output=True,
                         text=True)
    errors = re.findall(rf"^{name}:(\d+): error: (.*)", run.stderr, re.M)
    assert bool(run.returncode) == bool(errors), run.stderr
    assert len(errors) + bool(errors) == run.stderr.count("\n"), run.stderr
    return {int(line): text for line, text in errors}


def check_all(name: str, preamble: list[str], prefix: str, status: str, last: list[str]) -> None:
    """Each argument is on a line of its own."""
    lines = [" " * 6 + line for line in (*preamble, *DECLARATIONS)]
    after, before = ("", "     &") if name.endswith(".f") else (" & ! )", "")
    expected = {}
    for procedure in PROCEDURES:
        arguments = arguments_of(procedure, status)
        if not last and procedure.name != "MPI_Abort":
            expected[len(lines) + 1] = rf"^{prefix}{procedure.name} has .*\bierror$"
        elif status in arguments and status != "whole":
            expected[len(lines) + 1] = rf"status\w* of {prefix}{procedure.name} .* '{status}'"
        lines.append(f"      call {prefix}{procedure.name}({after}")
        lines += [before + ", " * (i > 0) + text + after for i, text in enumerate(arguments + last)]
        lines.append(f"{before})")
    errors = errors_in(name, [*lines, "      end"])
    assert errors.keys() == expected.keys(), (name, preamble, errors.keys() ^ expected.keys())
    for line, pattern in expected.items():
        assert re.search(pattern, errors[line]), (pattern, errors[line])


INCLUDE = "include 'mpif.h'"
for name, preamble, prefix in (
        ("free.f90", ["program free", INCLUDE], ""), ("fixed.f", [INCLUDE], ""),
        ("implicit.f", ["subroutine old", INCLUDE, "external MPI_Send, MPI_Barrier"], ""),
        ("module.f90", ["module own", INCLUDE, "end module", "use own"], "P")):
    check_all(name, preamble, prefix, "whole", [])
    for status in ("scalar", "short", "undeclared", "whole"):
        check_all(name, preamble, prefix, status, ["ierr"])

# What only looks wrong, beside one that is.
lines = """module own
    include 'mpif.h'
contains
    subroutine MPI_Abort(reason)
        character(*) :: reason
    end subroutine
    subroutine wait_for(request, status, statuses)
        integer :: request, status, statuses(:, :)
        call MPI_Wait(request, status, ierr)
        call MPI_Wait(request, statuses(1, 2), ierr)
        call MPI_Wait(request, MPI_STATUS_IGNORE, ierr)
        call MPI_Waitall(1, request, MPI_STATUSES_IGNORE, ierr)
        call MPI_Abort('no ierror') ! call MPI_Finalize()
    end subroutine
    subroutine wrong(request)
        integer :: request, status
        call MPI_Wait(request, status, ierr); call MPI_Pcontrol(1)
        if (request == 0) call MPI_Finalize
    end subroutine
end module""".splitlines()
assert errors_in("alike.f90", lines).keys() == {17, 18}
assert not errors_in("alike.f90", lines, "--no-call-check")

# A default INTEGER for a wide one is only a warning, and so is MPI_Abort without ierror.
Path("wide.f90").write_text("""include 'mpif.h'
integer t, narrow, ierr
integer(kind=MPI_ADDRESS_KIND) wide
call MPI_Type_create_resized(t, 0_8, wide, t, ierr)
call MPI_Type_create_resized(t, wide, narrow, t, ierr)
call MPI_File_seek(t, 0, MPI_SEEK_SET, ierr)
call MPI_Abort(MPI_COMM_WORLD, 1)
end
""")
run = subprocess.run(["mpifort", "-fsyntax-only", "wide.f90"], capture_output=True, text=True)
assert run.returncode == 0 and re.findall(r"^wide.f90:\d+: warning: .*", run.stderr, re.M) == [
    "wide.f90:5: warning: the extent of MPI_Type_create_resized must be an "
    "INTEGER(KIND=MPI_ADDRESS_KIND), but 'narrow' has only 4 bytes",
    "wide.f90:6: warning: the offset of MPI_File_seek must be an INTEGER(KIND=MPI_OFFSET_KIND), "
    "but '0' has only 4 bytes",
    "wide.f90:7: warning: MPI_Abort lacks its last argument, ierror"], run.stderr
