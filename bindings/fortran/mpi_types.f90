! What the modules mpi and mpi_f08 share: the types, and the calls that have no C form.
module mpi_types
    use mpi_handles
    implicit none

    type, bind(c) :: MPI_Status
        integer :: MPI_SOURCE, MPI_TAG, MPI_ERROR
        integer :: MPI_internal(5)
    end type

    interface MPI_Sizeof
        subroutine chalk_sizeof(x, size, ierror)
            type(*), dimension(..) :: x
            integer, intent(out) :: size
            integer, optional, intent(out) :: ierror
        end subroutine
    end interface

    interface PMPI_Sizeof
        procedure chalk_sizeof
    end interface

    interface MPI_Status_f2f08
        module procedure PMPI_Status_f2f08
    end interface

    interface MPI_Status_f082f
        module procedure PMPI_Status_f082f
    end interface

    private :: chalk_sizeof

contains

    subroutine PMPI_Status_f2f08(f_status, f08_status, ierror)
        integer, intent(in) :: f_status(8)
        type(MPI_Status), intent(out) :: f08_status
        integer, optional, intent(out) :: ierror
        f08_status = MPI_Status(f_status(1), f_status(2), f_status(3), f_status(4:))
        if (present(ierror)) ierror = 0
    end subroutine

    subroutine PMPI_Status_f082f(f08_status, f_status, ierror)
        type(MPI_Status), intent(in) :: f08_status
        integer, intent(out) :: f_status(8)
        integer, optional, intent(out) :: ierror
        f_status(:3) = [f08_status%MPI_SOURCE, f08_status%MPI_TAG, f08_status%MPI_ERROR]
        f_status(4:) = f08_status%MPI_internal
        if (present(ierror)) ierror = 0
    end subroutine
end module
