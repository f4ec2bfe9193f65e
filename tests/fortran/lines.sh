#!/bin/bash
# A call that writes a plain variable keeps its line.
source "$TOP_SRCDIR/tests/check.sh"

cat >lines.f90 <<'END'
program lines
    use mpi_f08
    implicit none
    integer :: rank, error
    type(MPI_Comm) :: comm, copy
    call MPI_Init(error)
    comm = MPI_COMM_WORLD
    call MPI_Comm_rank(comm, rank)
    if (rank == 0) then
        rank = 2
        call MPI_Comm_dup(comm, copy)
    end if
    call MPI_Finalize(error)
end
END
for level in -O0 -O2; do
    mpifort $level lines.f90 -o lines
    report=$(mpiexec --check -n 2 ./lines 2>&1 || true)
    check_contains "$report" "lines.f90:11  MPI_Comm_dup"
    check_contains "$report" "lines.f90:13  MPI_Finalize"
done
