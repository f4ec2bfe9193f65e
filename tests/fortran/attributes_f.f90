! The Fortran half of attributes.sh: small calls for attributes_c.c to combine.
module forms
    use mpi
    implicit none
    integer, parameter :: COMM = 0, DATATYPE = 1
contains
    subroutine add_state(handle, keyval, state, in, out, flag, ierror)
        integer :: handle, keyval, ierror
        integer(MPI_ADDRESS_KIND) :: state, in, out
        logical :: flag
        out = in + state
        flag = .true.
        ierror = MPI_SUCCESS
    end subroutine

    subroutine add_state_narrow(handle, keyval, state, in, out, flag, ierror)
        integer :: handle, keyval, state, in, out, ierror
        logical :: flag
        out = in + state
        flag = .true.
        ierror = MPI_SUCCESS
    end subroutine

    ! With `step` -1, the callback is a predefined one.
    integer function fortran_keyval(kind, is_narrow, step) result(keyval) bind(c)
        integer, value :: kind, is_narrow, step
        integer(MPI_ADDRESS_KIND) :: state
        integer :: ierror
        state = step
        if (is_narrow == 1 .and. step < 0) then
            call MPI_Keyval_create(MPI_DUP_FN, MPI_NULL_DELETE_FN, keyval, step, ierror)
        else if (is_narrow == 1) then
            call MPI_Keyval_create(add_state_narrow, MPI_NULL_DELETE_FN, keyval, step, ierror)
        else if (kind == COMM .and. step < 0) then
            call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keyval, state, ierror)
        else if (kind == COMM) then
            call MPI_Comm_create_keyval(add_state, MPI_COMM_NULL_DELETE_FN, keyval, state, ierror)
        else if (step < 0) then
            call MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, keyval, state, ierror)
        else
            call MPI_Type_create_keyval(add_state, MPI_TYPE_NULL_DELETE_FN, keyval, state, ierror)
        end if
    end function

    subroutine fortran_set(kind, is_narrow, handle, keyval, value) bind(c)
        integer, value :: kind, is_narrow, handle, keyval
        integer(MPI_ADDRESS_KIND), value :: value
        integer :: ierror
        if (is_narrow == 1) then
            call MPI_Attr_put(handle, keyval, int(value), ierror)
        else if (kind == COMM) then
            call MPI_Comm_set_attr(handle, keyval, value, ierror)
        else
            call MPI_Type_set_attr(handle, keyval, value, ierror)
        end if
    end subroutine

    integer(MPI_ADDRESS_KIND) function fortran_get(kind, handle, keyval) result(value) bind(c)
        integer, value :: kind, handle, keyval
        integer :: ierror
        logical :: found
        if (kind == COMM) call MPI_Comm_get_attr(handle, keyval, value, found, ierror)
        if (kind == DATATYPE) call MPI_Type_get_attr(handle, keyval, value, found, ierror)
        if (.not. found) value = 0
    end function
end module
