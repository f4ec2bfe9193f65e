! The module mpi: strings, logicals, marks, callbacks, windows and files.
module callbacks
    use mpi
    implicit none
    integer(MPI_ADDRESS_KIND) :: deleted = 0
    integer :: requests_freed = 0
contains
    subroutine append_digit(in, inout, length, datatype)
        integer :: length, datatype, in(length), inout(length)
        if (datatype == MPI_INTEGER) inout = 10 * in + inout
    end subroutine

    subroutine add_state(datatype, key, state, old, new, flag, ierror)
        integer :: datatype, key, ierror
        integer(MPI_ADDRESS_KIND) :: state, old, new
        logical :: flag
        new = old + state
        flag = datatype == MPI_REAL .and. key /= MPI_KEYVAL_INVALID
        ierror = MPI_SUCCESS
    end subroutine

    subroutine note_deletion(datatype, key, value, state, ierror)
        integer :: datatype, key, ierror
        integer(MPI_ADDRESS_KIND) :: value, state
        if (datatype /= MPI_REAL .and. key /= MPI_KEYVAL_INVALID) deleted = value - state
        ierror = MPI_SUCCESS
    end subroutine

    subroutine query(state, status, ierror)
        integer(MPI_ADDRESS_KIND) :: state
        integer :: status(MPI_STATUS_SIZE), ierror
        call MPI_Status_set_elements(status, MPI_BYTE, int(state), ierror)
    end subroutine

    subroutine release(state, ierror)
        integer(MPI_ADDRESS_KIND) :: state
        integer :: ierror
        if (state == 12) requests_freed = requests_freed + 1
        ierror = MPI_SUCCESS
    end subroutine

    subroutine cancel(state, complete, ierror)
        integer(MPI_ADDRESS_KIND) :: state
        logical :: complete
        integer :: ierror
        ierror = merge(MPI_SUCCESS, MPI_ERR_OTHER, state == 12 .and. .not. complete)
    end subroutine

    subroutine file_extent(datatype, extent, state, ierror)
        integer :: datatype, ierror
        integer(MPI_ADDRESS_KIND) :: extent, state
        extent = 4
        ierror = merge(MPI_SUCCESS, MPI_ERR_OTHER, datatype == MPI_INTEGER .and. state == 100)
    end subroutine

    subroutine write_shifted(user, datatype, count, file, position, state, ierror)
        integer :: datatype, count, ierror, user(*), file(count)
        integer(MPI_OFFSET_KIND) :: position
        integer(MPI_ADDRESS_KIND) :: state
        file = user(position + 1:position + count) + int(state)
        ierror = merge(MPI_SUCCESS, MPI_ERR_OTHER, datatype == MPI_INTEGER)
    end subroutine
end module

program modern
    use callbacks
    implicit none
    integer, parameter :: address = MPI_ADDRESS_KIND
    integer :: rank, ranks, ierr, provided, parent
    logical :: flag

    call MPI_Initialized(flag, ierr)
    call check(.not. flag, 'MPI_Initialized')
    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, ierr)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
    call MPI_Comm_get_parent(parent, ierr)
    if (parent == MPI_COMM_NULL) then
        call strings
        call topologies
        call user_functions
        call memory
        call files
        call spawn
    else
        call spawned
    end if
    call MPI_Finalize(ierr)

contains
    include 'check.inc'

    subroutine strings
        character(len=MPI_MAX_OBJECT_NAME) :: name
        character(len=8) :: value
        integer :: info, length
        call MPI_Comm_set_name(MPI_COMM_WORLD, ' all of us  ', ierr)
        name = repeat('x', len(name))
        call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, ierr)
        call check(name == ' all of us' .and. length == 10, 'a name keeps leading blanks')

        call MPI_Info_create(info, ierr)
        call MPI_Info_set(info, ' colour ', '  chalk white ', ierr)
        value = 'as was'
        call MPI_Info_get(info, 'size', len(value), value, flag, ierr)
        call check(.not. flag .and. value == 'as was', 'a missing key')
        length = 0
        call MPI_Info_get_string(info, 'colour', length, value, flag, ierr)
        call check(flag .and. length == 11 .and. value == 'as was', 'asking for a length')
        length = 7
        call MPI_Info_get_string(info, 'colour', length, value, flag, ierr)
        call check(length == 11 .and. value == 'chalk w', 'a value that is cut')
        call MPI_Info_free(info, ierr)
    end subroutine

    subroutine topologies
        integer :: comm, dims(2), coords(2), in, out, got(1)
        logical :: periods(2)
        call MPI_Cart_create(MPI_COMM_WORLD, 2, [ranks, 1], [.true., .false.], .false., comm, ierr)
        call MPI_Cart_get(comm, 2, dims, periods, coords, ierr)
        call check(periods(1) .and. .not. periods(2) .and. coords(1) == rank, 'logicals')
        call MPI_Comm_free(comm, ierr)

        call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [modulo(rank - 1, ranks)], &
            MPI_UNWEIGHTED, 1, [modulo(rank + 1, ranks)], MPI_UNWEIGHTED, MPI_INFO_NULL, .false., &
            comm, ierr)
        call MPI_Dist_graph_neighbors_count(comm, in, out, flag, ierr)
        call check(.not. flag, 'MPI_UNWEIGHTED')
        call MPI_Neighbor_alltoallw(rank, [1], [0_address], [MPI_INTEGER], got, [1], [0_address], &
            [MPI_INTEGER], comm, ierr)
        call check(got(1) == modulo(rank - 1, ranks), 'arrays of datatypes')
        call MPI_Comm_free(comm, ierr)
    end subroutine

    subroutine user_functions
        integer :: op, digits, key, copy, request, status(MPI_STATUS_SIZE), count
        integer(address) :: value
        call MPI_Op_create(append_digit, .false., op, ierr)
        digits = 2
        call MPI_Reduce_local(1, digits, 1, MPI_INTEGER, op, ierr)
        call check(digits == 12, 'an operator')
        call MPI_Op_free(op, ierr)

        call MPI_Type_create_keyval(add_state, note_deletion, key, 2_address**40, ierr)
        call MPI_Type_set_attr(MPI_REAL, key, 5_address, ierr)
        call MPI_Type_dup(MPI_REAL, copy, ierr)
        call MPI_Type_get_attr(copy, key, value, flag, ierr)
        call check(flag .and. value == 2_address**40 + 5, 'a copy callback')
        call MPI_Type_free(copy, ierr)
        call check(deleted == 5, 'a delete callback')
        call MPI_Type_delete_attr(MPI_REAL, key, ierr)
        call MPI_Type_free_keyval(key, ierr)

        call MPI_Grequest_start(query, release, cancel, 12_address, request, ierr)
        call MPI_Cancel(request, ierr)
        call MPI_Grequest_complete(request, ierr)
        call MPI_Wait(request, status, ierr)
        call MPI_Get_count(status, MPI_INTEGER, count, ierr)
        call check(count == 3 .and. requests_freed == 1, 'a generalized request')
    end subroutine

    subroutine memory
        use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer
        type(c_ptr) :: base
        integer, pointer :: cell
        integer :: win, absolute, got, bytes
        integer, volatile :: source
        integer(address) :: value
        call MPI_Sizeof(1d0, bytes, ierr)
        call check(bytes == 8, 'MPI_Sizeof')

        call MPI_Win_allocate(4_address, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, win, ierr)
        call c_f_pointer(base, cell)
        call MPI_Win_get_attr(win, MPI_WIN_DISP_UNIT, value, flag, ierr)
        call check(flag .and. value == 4, 'a predefined attribute is a value')
        call MPI_Win_fence(0, win, ierr)
        call MPI_Put(rank, 1, MPI_INTEGER, modulo(rank + 1, ranks), 0_address, 1, MPI_INTEGER, &
            win, ierr)
        call MPI_Win_fence(0, win, ierr)
        call check(cell == modulo(rank - 1, ranks), 'a window')
        call MPI_Win_free(win, ierr)

        source = 77
        call MPI_Get_address(source, value, ierr)
        call MPI_Type_create_hindexed(1, [1], [value], MPI_INTEGER, absolute, ierr)
        call MPI_Type_commit(absolute, ierr)
        call MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0, ierr)
        call MPI_Bsend(MPI_BOTTOM, 1, absolute, 0, 0, MPI_COMM_SELF, ierr)
        call MPI_Recv(got, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE, ierr)
        call MPI_Buffer_detach(got, bytes, ierr)
        call check(got == 77, 'MPI_BOTTOM, and detaching writes no address')
        call MPI_Type_free(absolute, ierr)
    end subroutine

    subroutine files
        integer :: file, got
        call MPI_Register_datarep('shifted ', MPI_CONVERSION_FN_NULL, write_shifted, file_extent, &
            100_address, ierr)
        call MPI_File_open(MPI_COMM_WORLD, 'numbers   ', MPI_MODE_CREATE + MPI_MODE_RDWR, &
            MPI_INFO_NULL, file, ierr)
        call MPI_File_set_view(file, 4_MPI_OFFSET_KIND * rank, MPI_INTEGER, MPI_INTEGER, &
            'shifted', MPI_INFO_NULL, ierr)
        call MPI_File_write_at(file, 0_MPI_OFFSET_KIND, rank, 1, MPI_INTEGER, MPI_STATUS_IGNORE, ierr)
        call MPI_File_read_at(file, 0_MPI_OFFSET_KIND, got, 1, MPI_INTEGER, MPI_STATUS_IGNORE, ierr)
        call check(got == rank + 100, 'a data representation')
        call MPI_File_close(file, ierr)
        inquire (file='numbers', exist=flag)
        call check(flag, 'a file name loses its trailing blanks')
    end subroutine

    subroutine spawn
        character(len=4096) :: commands(2)
        character(len=8) :: arguments(2, 3)
        integer :: children
        call get_command_argument(0, commands(1))
        commands(2) = commands(1)
        arguments(1, :) = [character(len=8) :: 'one', ' ', 'ignored']
        arguments(2, :) = [character(len=8) :: 'first', ' two ', ' ']
        call MPI_Comm_spawn_multiple(2, commands, arguments, [1, 1], &
            [MPI_INFO_NULL, MPI_INFO_NULL], 0, MPI_COMM_WORLD, children, MPI_ERRCODES_IGNORE, ierr)
        call MPI_Barrier(children, ierr)
        call MPI_Comm_disconnect(children, ierr)
    end subroutine

    subroutine spawned
        character(len=8) :: last
        call check(command_argument_count() == rank + 1, 'how many arguments are spawned')
        call get_command_argument(rank + 1, last)
        call check(last == merge('one', 'two', rank == 0), 'the spawned arguments')
        call MPI_Barrier(parent, ierr)
        call MPI_Comm_disconnect(parent, ierr)
    end subroutine
end program
