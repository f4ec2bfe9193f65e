! The library of plugins.sh: passes every mark, and gives 0 or the number of the first that failed.
#ifdef F08
#define HANDLE(kind) type(kind)
#define FIRST(status) status%MPI_SOURCE
#define FIRST_OF_ALL(statuses) statuses(1)%MPI_SOURCE
#else
#define HANDLE(kind) integer
#define FIRST(status) status(1)
#define FIRST_OF_ALL(statuses) statuses(1, 1)
#endif

integer function check_marks() bind(c)
    use iso_c_binding
#if defined F08
    use mpi_f08
#elif defined MODULE
    use mpi
#endif
    implicit none
#ifdef HEADER
    include 'mpif.h'
#endif
    HANDLE(MPI_Comm) :: graph, children
    HANDLE(MPI_Datatype) :: absolute
    HANDLE(MPI_Request) :: requests(1)
    integer(MPI_ADDRESS_KIND) :: address(1)
    integer, volatile :: number
    integer :: total, in, out, none(1), ierror, length
    logical :: holds(9), is_weighted
    type(c_ptr) :: detached
    character(len=*), parameter :: host = './host'
    integer, save :: calls = 0

    holds = .true.
    total = 7
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
    holds(1) = total == 14

    number = 5
    call MPI_Get_address(number, address(1), ierror)
    call MPI_Type_create_hindexed(1, [1], address, MPI_INTEGER, absolute, ierror)
    call MPI_Type_commit(absolute, ierror)
    FIRST(MPI_STATUS_IGNORE) = 77
    FIRST_OF_ALL(MPI_STATUSES_IGNORE) = 77
    call MPI_Isend(MPI_BOTTOM, 1, absolute, 0, 0, MPI_COMM_SELF, requests(1), ierror)
    call MPI_Recv(total, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE, ierror)
    call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, ierror)
    call MPI_Type_free(absolute, ierror)
    holds(2) = total == 5
    holds(3) = FIRST(MPI_STATUS_IGNORE) == 77
    holds(4) = FIRST_OF_ALL(MPI_STATUSES_IGNORE) == 77

    call MPI_Dist_graph_create_adjacent(MPI_COMM_SELF, 1, [0], MPI_UNWEIGHTED, 1, [0], &
        MPI_UNWEIGHTED, MPI_INFO_NULL, .false., graph, ierror)
    call MPI_Dist_graph_neighbors_count(graph, in, out, is_weighted, ierror)
    call MPI_Comm_free(graph, ierror)
    holds(5) = .not. is_weighted
    call MPI_Dist_graph_create_adjacent(MPI_COMM_SELF, 0, none, MPI_WEIGHTS_EMPTY, 0, none, &
        MPI_WEIGHTS_EMPTY, MPI_INFO_NULL, .false., graph, ierror)
    call MPI_Dist_graph_neighbors_count(graph, in, out, is_weighted, ierror)
    call MPI_Comm_free(graph, ierror)
    holds(6) = is_weighted

    call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0, ierror)
    call MPI_Bsend(6, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, ierror)
    call MPI_Recv(total, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE, ierror)
    call MPI_Buffer_detach(detached, length, ierror)
    holds(7) = total == 6

    ! The children fail the job if they get an argument.
    calls = calls + 1
    if (calls == 2) then
        MPI_ERRCODES_IGNORE(1) = 77
        call MPI_Comm_spawn(host, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, &
            MPI_ERRCODES_IGNORE, ierror)
        call MPI_Comm_disconnect(children, ierror)
        holds(8) = MPI_ERRCODES_IGNORE(1) == 77
        call MPI_Comm_spawn_multiple(1, [host], MPI_ARGVS_NULL, [1], [MPI_INFO_NULL], 0, &
            MPI_COMM_WORLD, children, MPI_ERRCODES_IGNORE, ierror)
        call MPI_Comm_disconnect(children, ierror)
        holds(9) = MPI_ERRCODES_IGNORE(1) == 77
    end if
    check_marks = findloc(holds, .false., 1)
end function
