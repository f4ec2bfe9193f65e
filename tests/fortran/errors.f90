! mpi_f08: ierror, error handlers, and the sections that a call must refuse.
module handlers
    use mpi_f08
    implicit none
    integer :: last_class = MPI_SUCCESS
contains
    subroutine note_error(comm, code)
        type(MPI_Comm) :: comm
        integer :: code
        if (comm == MPI_COMM_SELF) call MPI_Error_class(code, last_class)
    end subroutine
end module

program errors
    use handlers
    implicit none
    type(MPI_Errhandler) :: handler
    type(MPI_Request) :: request
    type(MPI_Win) :: win
    type(MPI_Status) :: status
    character(len=MPI_MAX_ERROR_STRING) :: text
    integer :: numbers(8), old_status(MPI_STATUS_SIZE), ierror, length

    call MPI_Init()
    call MPI_Comm_create_errhandler(note_error, handler)
    call MPI_Comm_set_errhandler(MPI_COMM_SELF, handler)
    call MPI_Errhandler_free(handler)

    call MPI_Send(numbers, 1, MPI_INTEGER, dest=5, tag=0, comm=MPI_COMM_SELF, ierror=ierror)
    call MPI_Error_string(ierror, text, length)
    call check(last_class == MPI_ERR_RANK .and. index(text, 'dest') > 0, 'a bad rank')
    call check(len_trim(text) == length, 'the length of a sentence')
    call MPI_Barrier(MPI_Comm(123456))
    call check(last_class == MPI_ERR_COMM, 'a made-up handle')

    call MPI_Irecv(numbers(::2), 5, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request)
    call check(last_class == MPI_ERR_COUNT .and. request == MPI_REQUEST_NULL, 'a short section')
    call MPI_Win_create(numbers(::2), 16_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_SELF, win)
    call check(last_class == MPI_ERR_BUFFER .and. win == MPI_WIN_NULL, 'a window with gaps')

    call MPI_Probe(MPI_PROC_NULL, 0, MPI_COMM_SELF, status)
    call MPI_Status_f082f(status, old_status)
    old_status(MPI_TAG) = 4
    call MPI_Status_f2f08(old_status, status)
    call check(status%MPI_SOURCE == MPI_PROC_NULL .and. status%MPI_TAG == 4, 'converted statuses')
    call MPI_Finalize()

contains
    include 'check.inc'
end program
