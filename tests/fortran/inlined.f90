! An array from RESHAPE reaches MPI with its own descriptor, whose span is whatever the stack held.
! gfortran inlines the procedure of assumed rank, so that the descriptor lies in the caller's frame.
module reshaping
    use mpi_f08
    implicit none
contains
    subroutine soil_stack(value)
        integer, intent(in) :: value
        integer(8), volatile :: words(4000)
        words = value
    end subroutine

    subroutine make(array, values)
        integer, allocatable, intent(out) :: array(:, :)
        integer, intent(in) :: values(:)
        array = reshape(values, [2, size(values) / 2])
    end subroutine

    subroutine try(values)
        integer, intent(in) :: values(:)
        integer, allocatable :: array(:, :), got(:)
        allocate(got(size(values)))
        call make(array, values)
        call send(array)
        if (any(got /= values)) error stop 'wrong values'
    contains
        subroutine send(any_rank)
            integer, allocatable :: any_rank(..)
            call MPI_Allreduce(any_rank, got, size(got), MPI_INTEGER, MPI_SUM, MPI_COMM_SELF)
        end subroutine
    end subroutine
end module

program inlined
    use reshaping
    implicit none
    integer, allocatable :: values(:)
    integer :: power, garbage, i
    call MPI_Init()
    do power = 0, 5
        values = [(i, i = 1, 12 * 7**power)]
        do garbage = 0, 64, 8
            call soil_stack(garbage)
            call try(values)
        end do
    end do
    deallocate(values)
    call MPI_Finalize()
end program
