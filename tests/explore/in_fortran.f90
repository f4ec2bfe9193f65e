! Fails if the first message is from the rank that its argument names.
program in_fortran
  use mpi_f08
  implicit none
  integer :: rank, size, i, sender, forbidden = -1
  character(8) :: argument
  call get_command_argument(1, argument)
  if (argument /= '') read (argument, *) forbidden
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, size)
  if (rank > 0) call MPI_Send(rank, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD)
  do i = 1, merge(size - 1, 0, rank == 0)
    call MPI_Recv(sender, 1, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    if (i == 1 .and. sender == forbidden) call MPI_Abort(MPI_COMM_WORLD, 1)
  end do
  call MPI_Finalize()
end program
