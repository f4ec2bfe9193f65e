! mpi_f08 passes on what MPI_Win_allocate needs of iso_c_binding, and gets in no program's way.
module with_both
    use, intrinsic :: iso_c_binding
    use mpi_f08
    implicit none
contains
    real(c_double) function first_of(base)
        type(c_ptr), intent(in) :: base
        real(c_double), pointer :: value
        call c_f_pointer(base, value)
        first_of = value
    end function

    logical function is_null(base)
        use mpi_f08
        use iso_c_binding, only: c_ptr, c_associated
        type(c_ptr), intent(in) :: base
        is_null = .not. c_associated(base)
    end function
end module

module with_own_names
    use mpi_f08, unused => c_loc
    implicit none
    private
    integer, public :: c_loc = 1, c_long = 2, c_alert = 3
end module

program pointers
    use mpi_f08
    use with_both, only: first_of, is_null
    use with_own_names, only: own => c_loc, c_long
    implicit none
    type(c_ptr) :: base = c_null_ptr
    real(c_double), pointer :: values(:)
    real(c_double) :: one
    integer(c_int) :: rank
    type(MPI_Win) :: window

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    if (.not. is_null(base) .or. own + c_long /= 3) error stop 1
    call MPI_Win_allocate(4 * c_sizeof(one), 8, MPI_INFO_NULL, MPI_COMM_WORLD, base, window)
    call c_f_pointer(base, values, [4])
    values = rank + 1
    if (.not. c_associated(base, c_loc(values(1)))) error stop 2
    if (nint(first_of(base)) /= rank + 1) error stop 3
    call MPI_Win_free(window)
    call MPI_Finalize()
end program
