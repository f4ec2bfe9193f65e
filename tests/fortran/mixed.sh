#!/bin/bash
# Fortran beside C, under other naming flags, under a profiling tool, and in reports.
source "$TOP_SRCDIR/tests/check.sh"

mpicc -I"$TOP_SRCDIR" -c "$SRCDIR/from_c.c"
mpifort "$SRCDIR/to_c.f90" from_c.o -o mixed
mpiexec -n 2 ./mixed

for naming in -fno-underscoring -fsecond-underscore; do
    mpif77 $naming -O2 -Wall -Werror "$SRCDIR/fixed.f" -o named
    mpiexec -n 3 ./named
done

cat >timer.f90 <<'END'
include 'mpif.h'
call MPI_Init(ierr)
print '(l1)', MPI_Wtick() > 1e-12 .and. MPI_Wtick() < 1
call MPI_Finalize(ierr)
end
END
mpif90 -fdefault-real-8 timer.f90 -o timer
check_equal "$(./timer)" T

cat >profiled.f90 <<'END'
subroutine MPI_Bcast(buffer, count, datatype, root, comm, ierror)
    include 'mpif.h'
    integer :: buffer(*), count, datatype, root, comm, ierror
    print '(a)', 'intercepted'
    call PMPI_Bcast(buffer, count, datatype, root, comm, ierror)
end subroutine

include 'mpif.h'
integer :: numbers(1)
call MPI_Init(ierr)
call MPI_Bcast(numbers, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr)
call MPI_Finalize(ierr)
end
END
mpif90 profiled.f90 -o profiled
check_equal "$(./profiled)" intercepted

cat >wrong.f90 <<'END'
use mpi_f08
integer :: number
call MPI_Init()
if (command_argument_count() > 0) call MPI_Send(number, 1, MPI_INTEGER, 7, 0, MPI_COMM_WORLD)
call MPI_Recv(number, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
end
END
mpifort -O2 wrong.f90 -o wrong
check_contains "$(mpiexec -n 2 ./wrong bad-rank 2>&1 || true)" "wrong.f90:4"
check_contains "$(mpiexec -n 2 ./wrong 2>&1 || true)" "wrong.f90:5"
