! Sends rows of an array, for which the bindings make datatypes.
program sections
  use mpi_f08
  implicit none
  integer :: rank, size, i
  real(8), asynchronous :: a(100,100), total
  type(MPI_Request) :: r(2)
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, size)
  a = rank
  do i = 1, 3
    call MPI_Irecv(a(1,:), 100, MPI_DOUBLE_PRECISION, mod(rank+1,size), 0, &
                   MPI_COMM_WORLD, r(1))
    call MPI_Isend(a(2,:), 100, MPI_DOUBLE_PRECISION, mod(rank+size-1,size), 0, &
                   MPI_COMM_WORLD, r(2))
    call MPI_Waitall(2, r, MPI_STATUSES_IGNORE)
    call MPI_Allreduce(a(1,1), total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
  end do
  call MPI_Finalize()
end program
