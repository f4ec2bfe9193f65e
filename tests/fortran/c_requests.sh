#!/bin/bash
# C starts, completes and frees the requests of calls that work on a copy of a section.
source "$TOP_SRCDIR/tests/check.sh"

cat >finish.c <<'END'
#include <mpi.h>
void finish(MPI_Fint *handle, int is_persistent)
{
    MPI_Request request = MPI_Request_f2c(*handle);
    if (is_persistent)
        MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    *handle = MPI_Request_c2f(request);
}
END
cat >main.f90 <<'END'
use mpi_f08
interface
    subroutine finish(handle, is_persistent) bind(c)
        integer :: handle
        integer, value :: is_persistent
    end subroutine
end interface
integer, asynchronous :: grid(2, 3)
type(MPI_Request) :: request
call MPI_Init()
grid = reshape([1, 0, 2, 0, 3, 0], [2, 3])
call MPI_Iallreduce(grid(1, :), grid(2, :), 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, request)
call finish(request%MPI_VAL, 0)
if (any(grid(2, :) /= [2, 4, 6])) error stop 'nonblocking'
call MPI_Allreduce_init(grid(1, :), grid(2, :), 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, &
    MPI_INFO_NULL, request)
do i = 1, 3
    grid(1, :) = i
    call finish(request%MPI_VAL, 1)
    if (any(grid(2, :) /= 2 * i)) error stop 'persistent'
end do
call MPI_Request_free(request)
call MPI_Finalize()
end
END
mpicc -c finish.c
mpifort main.f90 finish.o -o main
mpiexec -n 2 ./main
