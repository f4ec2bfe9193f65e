! The Fortran half of mixed.sh.
program to_c
    use mpi
    implicit none
    interface
        subroutine read_in_c(comm, win, datatype, keyvals, ignore) bind(c)
            use, intrinsic :: iso_c_binding, only: c_int
            integer(c_int), value :: comm, win, datatype
            integer(c_int) :: keyvals(4), ignore(*)
        end subroutine
    end interface
    integer, parameter :: address = MPI_ADDRESS_KIND
    integer :: comm, win, datatype, keys(4), ierr
    integer(address) :: value
    logical :: found

    call MPI_Init(ierr)
    call MPI_Comm_dup(MPI_COMM_WORLD, comm, ierr)
    call MPI_Win_create_dynamic(MPI_INFO_NULL, comm, win, ierr)
    call MPI_Type_contiguous(2, MPI_REAL, datatype, ierr)
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keys(1), 0_address, ierr)
    call MPI_Win_create_keyval(MPI_WIN_DUP_FN, MPI_WIN_NULL_DELETE_FN, keys(2), 0_address, ierr)
    call MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, keys(3), 0_address, ierr)
    call MPI_Keyval_create(MPI_NULL_COPY_FN, MPI_NULL_DELETE_FN, keys(4), 0, ierr)
    call MPI_Comm_set_attr(comm, keys(1), 2_address**40, ierr)
    call MPI_Win_set_attr(win, keys(2), 2_address, ierr)
    call MPI_Type_set_attr(datatype, keys(3), 3_address, ierr)
    call MPI_Attr_put(comm, keys(4), -4, ierr)

    call read_in_c(comm, win, datatype, keys, MPI_STATUS_IGNORE)
    call MPI_Win_get_attr(win, keys(2), value, found, ierr)
    call check(found .and. value == int(z'123456789', address), 'an address set in C')

    call MPI_Type_free(datatype, ierr)
    call MPI_Win_free(win, ierr)
    call MPI_Comm_free(comm, ierr)
    call MPI_Finalize(ierr)

contains
    include 'check.inc'
end program
