! Mistakes with memory in Fortran, each with its correct twin. cases.py says how a case is written.
module state
  implicit none
  logical :: wrong
  integer :: extra, ten = 10, ierror
  real(8) :: table(4) = 0
  real(8), allocatable :: field(:, :)
end module

! case real_kind: 122
! sendbuf is taken as MPI_REAL, but 'mine' holds real(kind=8)
! first appears at {declared}
! use MPI_DOUBLE_PRECISION
subroutine real_kind
  use mpi
  use state
  real(8) :: mine, total ! declared
  mine = 1
  call MPI_Allreduce(mine, total, 1, merge(MPI_REAL, MPI_REAL8, wrong), MPI_SUM, &
                     MPI_COMM_WORLD, ierror)
end

! case allocation: 122
! needs 44 bytes for 11 x MPI_INTEGER, but
! allocated at {made}
subroutine allocation
  use mpi_f08
  use state
  integer, allocatable :: values(:)
  allocate (values(ten), source=0) ! made
  call MPI_Bcast(values, ten + extra, MPI_INTEGER, 0, MPI_COMM_WORLD)
end

! case empty_array: 122
! An array with no elements gets one byte
subroutine empty_array
  use mpi_f08
  use state
  integer, allocatable :: values(:)
  allocate (values(merge(0, ten, wrong)), source=0)
  call MPI_Bcast(values, ten, MPI_INTEGER, 0, MPI_COMM_WORLD)
end

! case module_array: 122
! but 'table' has only 32
subroutine module_array
  use state
  include 'mpif.h'
  call MPI_Bcast(table, 4 + extra, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, ierror)
end

subroutine share(anything, datatype)
  use mpi
  use state
  type(*) :: anything(*)
  integer :: datatype
  call MPI_Bcast(anything, 2, datatype, 0, MPI_COMM_WORLD, ierror)
end

! case assumed_type: 122
! is taken as MPI_REAL, but 'field' holds real(kind=8)
subroutine assumed_type
  use mpi
  use state
  interface
    subroutine share(anything, datatype)
      type(*) :: anything(*)
      integer :: datatype
    end
  end interface
  allocate (field(ten, ten), source=0d0)
  call share(field, merge(MPI_REAL, MPI_REAL8, wrong))
  deallocate (field)
end

! case common_block: 122
! needs 16 bytes
! It is part of sizes_, which has 12.
subroutine common_block
  use mpi
  use state
  integer :: nx, ny, nz
  common /sizes/ nx, ny, nz
  call MPI_Bcast(nx, 3 + extra, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror)
end

! case automatic: 122
! has only 40
subroutine automatic(n)
  use mpi
  use state
  integer :: n, values(n)
  values = 0
  call MPI_Bcast(values, n + extra, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror)
end

! case section: 122
! The array section has 20 bytes.
subroutine section
  use mpi_f08
  use state
  integer :: values(10)
  values = 0
  call MPI_Bcast(values(1:10:2), 5 + extra, MPI_INTEGER, 0, MPI_COMM_WORLD)
end

! case one_status: 122
! array_of_statuses needs 64 bytes for 2 items, but 'status' has only 32
subroutine one_status
  use state
  include 'mpif.h'
  integer :: requests(2), status(MPI_STATUS_SIZE)
  requests = MPI_REQUEST_NULL
  call MPI_Waitall(1 + extra, requests, status, ierror)
end

! case few_requests: 122
! array_of_requests needs 12 bytes for 3 items, but 'requests' has only 8
subroutine few_requests
  use mpi
  use state
  integer :: requests(2)
  requests = MPI_REQUEST_NULL
  call MPI_Waitall(2 + extra, requests, MPI_STATUSES_IGNORE, ierror)
end

! case deallocated: 122
! frees at {freed} the buffer of a pending MPI_Ibcast
subroutine deallocated
  use mpi
  use state
  integer, allocatable, asynchronous :: values(:)
  integer :: request
  allocate (values(ten), source=0)
  call MPI_Ibcast(values, ten, MPI_INTEGER, 0, MPI_COMM_WORLD, request, ierror)
  if (wrong) deallocate (values) ! freed
  call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
end

! case temporary: 122
! The compiler has made this buffer for the one statement
subroutine temporary
  use mpi
  use state
  integer, allocatable :: grid(:, :)
  integer :: request
  allocate (grid(ten, ten), source=0)
  if (wrong) then
    call MPI_Ibcast(grid(1, :), ten, MPI_INTEGER, 0, MPI_COMM_WORLD, request, ierror)
  else
    call MPI_Ibcast(grid(:, 1), ten, MPI_INTEGER, 0, MPI_COMM_WORLD, request, ierror)
  end if
  call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
end

subroutine use_as_integers(work)
  use mpi
  use state
  integer :: work(*)
  call MPI_Bcast(work, 4, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror)
end

! A temporary may share its place with a variable that is first used later.
subroutine legal
  use mpi
  use state
  real(8) :: grid(20, 20), work(4), total
  integer :: later(10), sums(10), request
  complex(8) :: waves(2)
  grid = ten
  call MPI_Allreduce(grid(1, :), grid(:, 2), 20, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, ierror)
  call MPI_Allreduce(ten * 2d0, total, 1, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD, ierror)
  later = ten
  call MPI_Allreduce(later, sums, 10, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
  work = 0
  call use_as_integers(work)
  waves = 0
  call MPI_Bcast(waves, 4, MPI_REAL8, 0, MPI_COMM_WORLD, ierror)
  call start(sums, request)
  call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
contains
  subroutine start(values, request)
    integer :: values(10), request
    call MPI_Ibcast(values, 10, MPI_INTEGER, 0, MPI_COMM_WORLD, request, ierror)
  end subroutine
end

program mistakes
  use mpi
  use state
  character(32) :: chosen
  call get_command_argument(1, chosen)
  wrong = chosen /= 'all'
  extra = merge(1, 0, wrong)
  call MPI_Init(ierror)
  if (runs('real_kind')) call real_kind
  if (runs('allocation')) call allocation
  if (runs('empty_array')) call empty_array
  if (runs('module_array')) call module_array
  if (runs('assumed_type')) call assumed_type
  if (runs('common_block')) call common_block
  if (runs('automatic')) call automatic(ten)
  if (runs('section')) call section
  if (runs('one_status')) call one_status
  if (runs('few_requests')) call few_requests
  if (runs('deallocated')) call deallocated
  if (runs('temporary')) call temporary
  if (runs('legal')) call legal
  call MPI_Finalize(ierror)
contains
  logical function runs(name)
    character(*) :: name
    runs = chosen == name .or. .not. wrong
  end function
end
