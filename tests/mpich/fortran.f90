! MPICH's own Fortran library, over Chalk: markers, attributes and callbacks in both modules.
module older
    use mpi
    implicit none
contains
    subroutine double_value(comm, keyval, state, value, copy, flag, error)
        integer :: comm, keyval, error
        integer(MPI_ADDRESS_KIND) :: state, value, copy
        logical :: flag
        copy = 2 * value + state
        flag = comm == MPI_COMM_WORLD
        error = MPI_SUCCESS
    end subroutine

    subroutine larger(in, inout, length, datatype)
        integer :: length, datatype, in(length), inout(length)
        if (datatype /= MPI_INTEGER) error stop 'the operator got another datatype'
        inout = max(in, inout)
    end subroutine

    subroutine query(state, status, error)
        integer(MPI_ADDRESS_KIND) :: state
        integer :: status(MPI_STATUS_SIZE), error
        status(MPI_TAG) = int(state)
        error = MPI_SUCCESS
    end subroutine

    subroutine ignore(state, error)
        integer(MPI_ADDRESS_KIND) :: state
        integer :: error
        error = MPI_SUCCESS
    end subroutine

    subroutine with_mpi(rank)
        integer :: rank, keyval, copy, op, request, status(MPI_STATUS_SIZE), error
        integer(MPI_ADDRESS_KIND) :: value
        integer(MPI_ADDRESS_KIND), save :: state = 1
        logical :: flag
        call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_IO, value, flag, error)
        if (.not. flag .or. value /= MPI_ANY_SOURCE) error stop 'MPI_IO'
        call MPI_Comm_create_keyval(double_value, MPI_COMM_NULL_DELETE_FN, keyval, state, error)
        call MPI_Comm_set_attr(MPI_COMM_WORLD, keyval, 20_MPI_ADDRESS_KIND, error)
        call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
        call MPI_Comm_get_attr(copy, keyval, value, flag, error)
        if (.not. flag .or. value /= 41) error stop 'the copied attribute'
        call MPI_Op_create(larger, .true., op, error)
        call MPI_Allreduce(MPI_IN_PLACE, rank, 1, MPI_INTEGER, op, copy, error)
        if (rank /= 1) error stop 'the reduction'
        call MPI_Grequest_start(query, ignore, ignore, state, request, error)
        call MPI_Grequest_complete(request, error)
        call MPI_Wait(request, status, error)
        if (status(MPI_TAG) /= 1 .or. request /= MPI_REQUEST_NULL) error stop 'the request'
    end subroutine
end module

program fortran
    use mpi_f08
    use older, only: with_mpi
    implicit none
    integer :: rank, numbers(6)
    type(MPI_Comm) :: graph
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [1 - rank], MPI_UNWEIGHTED, 1, &
                                        [1 - rank], MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph)
    numbers = rank
    call MPI_Sendrecv_replace(numbers(1:6:2), 3, MPI_INTEGER, 1 - rank, 0, MPI_ANY_SOURCE, &
                              MPI_ANY_TAG, graph, MPI_STATUS_IGNORE)
    if (any(numbers(1:6:2) /= 1 - rank) .or. any(numbers(2:6:2) /= rank)) error stop 'the section'
    call with_mpi(rank)
    call MPI_Finalize()
end program
