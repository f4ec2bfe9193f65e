! The binding's copy of a section is gone when a one-sided or a split call returns. Under --check,
! that must not pass for a buffer that was freed or changed too early.
program staged_loans
    use mpi_f08
    implicit none
    integer, asynchronous :: grid(8), memory(4)
    integer :: i
    type(MPI_Datatype) :: pair
    type(MPI_Win) :: window
    type(MPI_File) :: file

    call MPI_Init()
    grid = [(i, i = 1, 8)]
    call MPI_Type_contiguous(2, MPI_INTEGER, pair)
    call MPI_Type_commit(pair)
    call MPI_Win_create(memory, 16_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_SELF, window)
    call MPI_Win_fence(0, window)
    call MPI_Put(grid(1:8:2), 2, pair, 0, 0_MPI_ADDRESS_KIND, 2, pair, window)
    call MPI_Win_fence(0, window)
    call check(all(memory == [1, 3, 5, 7]), 'a put of a section')
    call MPI_Win_free(window)

    call MPI_File_open(MPI_COMM_SELF, 'data', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file)
    call MPI_File_write_all_begin(file, grid(2:8:2), 2, pair)
    call MPI_File_write_all_end(file, grid(2:8:2), MPI_STATUS_IGNORE)
    call MPI_File_read_at(file, 0_MPI_OFFSET_KIND, memory, 4, MPI_INTEGER, MPI_STATUS_IGNORE)
    call check(all(memory == [2, 4, 6, 8]), 'a split write of a section')
    call MPI_File_close(file)
    call MPI_Type_free(pair)
    call MPI_Finalize()

contains
    include 'check.inc'
end program
