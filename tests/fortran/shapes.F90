! One call takes a scalar and then an array, under both of its names and in all three bindings.
! The optimiser must also allow for a buffer that changes in MPI_Wait.
#define CHECK_SHAPES(COPY) \
    scalar = 0; array = 0; \
    call COPY(7, 1, MPI_INTEGER, scalar, 1, MPI_INTEGER, MPI_COMM_SELF, ierror); \
    call COPY(halves, 2, MPI_REAL, array, 2, MPI_REAL, MPI_COMM_SELF, ierror); \
    call check(scalar == 7 .and. all(nint(2 * array) == [1, 3]), 'a scalar, then an array')

#define CHECK_ALL \
    integer :: scalar, before, ierror; \
    real :: array(2), halves(2) = [0.5, 1.5]; \
    CHECK_SHAPES(MPI_Allgather); \
    CHECK_SHAPES(PMPI_Allgather); \
    call MPI_Irecv(scalar, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request, ierror); \
    before = scalar; \
    call MPI_Send(8, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, ierror); \
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror); \
    call check(scalar == before + 1, 'a buffer is read again after the wait')

program shapes
    integer :: status
    call MPI_Init(status)
    call with_header
    call with_mpi
    call with_mpi_f08
    call MPI_Finalize(status)

contains
#include "check.inc"

    subroutine with_header
        include 'mpif.h'
        integer :: request
        CHECK_ALL
    end subroutine

    subroutine with_mpi
        use mpi
        integer :: request
        CHECK_ALL
    end subroutine

    subroutine with_mpi_f08
        use mpi_f08
        type(MPI_Request) :: request
        CHECK_ALL
    end subroutine
end program
