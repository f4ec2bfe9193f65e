C     mpif.h in fixed form, as programs of the 1990s use it.
      program fixed
      implicit none
      include 'mpif.h'
      integer rank, ranks, ierr

      call MPI_INIT(ierr)
      call MPI_COMM_RANK(MPI_COMM_WORLD, rank, ierr)
      call MPI_COMM_SIZE(MPI_COMM_WORLD, ranks, ierr)
      call check(MPI_WTICK() .gt. 0 .and. MPI_WTIME() .ge. 0, 'time')
      call buffers
      call requests
      call structs
      call attributes
      call MPI_FINALIZE(ierr)

      contains
      include 'check.inc'

      subroutine buffers
      integer total, position
      double precision grid(2, 2)
      character*5 word
      character packed(8)
      grid = rank
      word = merge('hello', '     ', rank .eq. 0)
      call MPI_BCAST(grid, 4, MPI_DOUBLE_PRECISION, 1, MPI_COMM_WORLD,
     &     ierr)
      call MPI_BCAST(word, 5, MPI_CHARACTER, 0, MPI_COMM_WORLD, ierr)
      call check(all(nint(grid) .eq. 1) .and. word .eq. 'hello',
     &     'buffers of several types')
      total = rank
      call MPI_ALLREDUCE(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM,
     &     MPI_COMM_WORLD, ierr)
      call check(total .eq. 3, 'MPI_IN_PLACE')
      position = 0
      call MPI_PACK(word, 5, MPI_CHARACTER, packed, 8, position,
     &     MPI_COMM_WORLD, ierr)
      call check(position .eq. 5 .and. packed(5) .eq. 'o', 'pack')
      end subroutine

      subroutine requests
      integer pending(2), status(MPI_STATUS_SIZE), got, which, done
      integer indices(2), statuses(MPI_STATUS_SIZE, 2), left
      left = mod(rank + ranks - 1, ranks)
      pending(1) = MPI_REQUEST_NULL
      call MPI_IRECV(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG,
     &     MPI_COMM_WORLD, pending(2), ierr)
      call MPI_SEND(rank, 1, MPI_INTEGER, mod(rank + 1, ranks), 9,
     &     MPI_COMM_WORLD, ierr)
      call MPI_WAITANY(2, pending, which, status, ierr)
      call check(which .eq. 2 .and. got .eq. left, 'index from 1')
      call check(status(MPI_SOURCE) .eq. left .and.
     &     status(MPI_TAG) .eq. 9, 'status')
      call MPI_WAITANY(2, pending, which, MPI_STATUS_IGNORE, ierr)
      call check(which .eq. MPI_UNDEFINED, 'no active request')
      call check(all(MPI_STATUS_IGNORE .eq. 0), 'an ignored status')
      call MPI_IRECV(got, 1, MPI_INTEGER, MPI_PROC_NULL, 0,
     &     MPI_COMM_WORLD, pending(2), ierr)
      call MPI_WAITSOME(2, pending, done, indices, statuses, ierr)
      call check(done .eq. 1 .and. indices(1) .eq. 2 .and.
     &     statuses(MPI_SOURCE, 1) .eq. MPI_PROC_NULL, 'waitsome')
      end subroutine

      subroutine structs
      integer cells(3, 4), column(4), places(2), made, extent
      integer i
      cells = reshape((/ (i, i = 1, 12) /), (/ 3, 4 /))
      call MPI_ADDRESS(cells(1, 1), places(1), ierr)
      call MPI_ADDRESS(cells(1, 2), places(2), ierr)
      places = (/ 0, places(2) - places(1) /)
      call MPI_TYPE_STRUCT(2, (/ 1, 1 /), places,
     &     (/ MPI_INTEGER, MPI_UB /), made, ierr)
      call MPI_TYPE_COMMIT(made, ierr)
      call MPI_TYPE_EXTENT(made, extent, ierr)
      call check(extent .eq. 12, 'MPI_UB')
      call MPI_SENDRECV(cells, 4, made, 0, 0, column, 4, MPI_INTEGER,
     &     0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE, ierr)
      call check(all(column .eq. cells(1, :)), 'MPI_TYPE_STRUCT')
      call MPI_TYPE_FREE(made, ierr)
      call check(made .eq. MPI_DATATYPE_NULL, 'a freed handle')
      call MPI_TYPE_HINDEXED(2, (/ 1, 1 /), places, MPI_REAL, made,
     &     ierr)
      call MPI_TYPE_UB(made, extent, ierr)
      call check(extent .eq. 16, 'MPI_TYPE_HINDEXED')
      call MPI_TYPE_FREE(made, ierr)
      end subroutine

      subroutine attributes
      integer key, copy, value
      logical found
      call MPI_ATTR_GET(MPI_COMM_WORLD, MPI_TAG_UB, value, found, ierr)
      call check(found .and. value .ge. 32767, 'MPI_TAG_UB')
      call MPI_KEYVAL_CREATE(MPI_DUP_FN, MPI_NULL_DELETE_FN, key, 0,
     &     ierr)
      call MPI_ATTR_PUT(MPI_COMM_WORLD, key, -5, ierr)
      call MPI_COMM_DUP(MPI_COMM_WORLD, copy, ierr)
      call MPI_ATTR_GET(copy, key, value, found, ierr)
      call check(found .and. value .eq. -5, 'MPI_DUP_FN')
      call MPI_COMM_FREE(copy, ierr)
      call MPI_ATTR_DELETE(MPI_COMM_WORLD, key, ierr)
      call MPI_KEYVAL_FREE(key, ierr)
      end subroutine
      end
