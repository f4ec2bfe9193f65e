! Touches a receive's buffer too early, in the way that the argument names. "none" is correct.
program hooked
    use mpi_f08
    implicit none
    integer, asynchronous :: scalar, grid(4, 4), row(10)
    integer :: copy(10), total, i
    character(16) :: way
    type(MPI_Request) :: requests(3)

    call MPI_Init()
    call get_command_argument(1, way)
    scalar = 0
    grid = 0
    row = 0
    copy = 0
    total = 0
    call MPI_Irecv(scalar, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(1))
    call MPI_Irecv(grid(1, :), 4, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(2))
    call MPI_Irecv(row, 10, MPI_INTEGER, 0, 0, MPI_COMM_SELF, requests(3))
    total = sum(grid(2:, :))
    if (way == 'scalar') print *, scalar ! scalar
    if (way == 'array') print *, row ! array
    if (way == 'section') total = grid(1, 3) ! section
    if (way == 'assign') copy = row ! assign
    if (way == 'zero') row = 0 ! zero
    if (way == 'parallel') then
        !$omp parallel do reduction(+:total) num_threads(2)
        do i = 1, 10
            total = total + row(i) ! parallel
        end do
    end if
    call MPI_Send(1, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
    call MPI_Send(copy, 4, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
    call MPI_Send(copy, 10, MPI_INTEGER, 0, 0, MPI_COMM_SELF)
    call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE)
    print '(a, i0)', 'ab', scalar + total + sum(row)
    call MPI_Finalize()
end program
