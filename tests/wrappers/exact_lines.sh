#!/bin/bash
# With the argument as the compiler, each of these calls keeps a return address of its own.
source "$TOP_SRCDIR/tests/check.sh"
need "$1"

cat >branches.c <<'END'
#include <mpi.h>
int twice(int rank, int *value)
{
    if (rank == 0)
        return MPI_Send(value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    return MPI_Send(value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
}
END
CHALK_CC=$1 mpicc -O2 -Werror -S branches.c
check_equal "$(grep -cE '^\s(callq?|bl)\s+\*?MPI_Send' branches.s)" 2
