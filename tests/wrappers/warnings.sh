#!/bin/bash
# The warnings about buffers can be switched off, and change nothing else.
source "$TOP_SRCDIR/tests/check.sh"

cat >choice.c <<'END'
#include <mpi.h>
int share(ITEM *item)
{
    return MPI_Bcast(item, 1, MPI_INT, 0, MPI_COMM_WORLD);
}
END
check_equal "$(mpicc -c -D ITEM=int choice.c 2>&1)" ""
check_equal "$(mpicc -c -DITEM=float -w choice.c 2>&1)" ""
check_equal "$(mpicc -c -DITEM=float --no-buffer-warnings choice.c -o quiet.o 2>&1)" ""
check_contains "$(mpicc -c -DITEM=float -MD choice.c -o loud.o 2>&1)" "choice.c:4: warning"
cmp quiet.o loud.o
check_lacks "$(cat loud.d)" buffer_calls
check_equal "$(echo ./*.[ds])" ./loud.d

cat >profiler.c <<'END'
#include <mpi.h>
int MPI_Send(const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm)
{
    return PMPI_Send(buf, count, type, dest, tag, comm);
}
int pair(void)
{
    return MPI_Send((int[]){1, 2}, 2, MPI_INT, 1, 0, MPI_COMM_WORLD);
}
END
check_equal "$(mpicc -Wall -Werror -c profiler.c 2>&1)" ""
