! mpi_f08: array sections with gaps in every kind of call, against Fortran's own assignment.
program sections
    use mpi_f08
    implicit none
    integer, asynchronous :: source(5, 4, 3), target(5, 4, 3)
    integer :: theirs(5, 4, 3), expected(5, 4, 3), rank, peer, i
    type(MPI_Request) :: requests(2)

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    peer = 1 - rank
    source = reshape([(100 * rank + i, i = 1, 60)], shape(source))
    theirs = source + 100 * (peer - rank)
    call every_count
    call wide_items
    call reductions
    call persistent
    call windows
    call components
    call extended_type
    call windows_with_wide_items
    call other_elements
    call freed_requests
    call pipes
    call MPI_Finalize()

contains
    subroutine extended_type
        type base
            integer :: first
        end type
        type, extends(base) :: extended
            integer :: second
        end type
        class(base), allocatable :: items(:)
        integer :: got(6)
        allocate(items, source=[(extended(i, -i), i = 1, 3)])
        call MPI_Allreduce(items, got, 6, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD)
        call check(all(got == [1, -1, 2, -2, 3, -3]), 'a CLASS array as plain integers')
    end subroutine

    include 'check.inc'

    subroutine clear
        target = -1
        expected = -1
    end subroutine

    ! What a receive of `count` items from theirs(5:1:-2, :, 1:3:2) into target(2:4, ::2, :) does.
    subroutine expect(count)
        integer :: count, sent(24), received(18)
        sent = reshape(theirs(5:1:-2, :, 1:3:2), [24])
        received = -1
        received(:count) = sent(:count)
        expected(2:4, ::2, :) = reshape(received, [3, 2, 3])
    end subroutine

    subroutine every_count
        type(MPI_Status) :: statuses(2)
        integer :: count, received
        do count = 0, 18
            call clear
            call expect(count)
            call MPI_Irecv(target(2:4, ::2, :), 18, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, requests(1))
            call MPI_Isend(source(5:1:-2, :, 1:3:2), int(count, MPI_COUNT_KIND), MPI_INTEGER, peer, &
                0, MPI_COMM_WORLD, requests(2))
            call MPI_Waitall(2, requests, statuses)
            call MPI_Get_count(statuses(1), MPI_INTEGER, received)
            call check(all(target == expected) .and. received == count, 'nonblocking')
            call check(all(requests == MPI_REQUEST_NULL) .and. statuses(1)%MPI_SOURCE == peer, &
                'requests and statuses')

            target = -1
            call MPI_Sendrecv(source(5:1:-2, :, 1:3:2), count, MPI_INTEGER, peer, 0, &
                target(2:4, ::2, :), count, MPI_INTEGER, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
            call check(all(target == expected), 'blocking')
        end do
    end subroutine

    ! Items that straddle the gaps.
    subroutine wide_items
        call clear
        call expect(10)
        call MPI_Irecv(target(2:4, ::2, :), 5, MPI_2INTEGER, peer, 0, MPI_COMM_WORLD, requests(1))
        call MPI_Isend(source(5:1:-2, :, 1:3:2), 5, MPI_2INTEGER, peer, 0, MPI_COMM_WORLD, requests(2))
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
        call check(all(target == expected), 'pairs')
    end subroutine

    subroutine reductions
        logical :: done
        call clear
        expected(1, :, 2) = source(2:5, 1, 1) + theirs(2:5, 1, 1)
        call MPI_Iallreduce(source(2:5, 1, 1), target(1, :, 2), 4, MPI_INTEGER, MPI_SUM, &
            MPI_COMM_WORLD, requests(1))
        done = .false.
        do while (.not. done)
            call MPI_Test(requests(1), done, MPI_STATUS_IGNORE)
        end do
        call check(all(target == expected), 'a nonblocking reduction')
        expected(1, :, 2) = 2 * expected(1, :, 2)
        call MPI_Allreduce(MPI_IN_PLACE, target(1, :, 2), 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
        call check(all(target == expected), 'MPI_IN_PLACE')
    end subroutine

    subroutine persistent
        integer :: round
        call clear
        call MPI_Allreduce_init(target(1, :, 1), target(3, :, 3), 4, MPI_INTEGER, MPI_SUM, &
            MPI_COMM_WORLD, MPI_INFO_NULL, requests(1))
        do round = 1, 3
            target(1, :, 1) = round
            call MPI_Start(requests(1))
            call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
            call check(all(target(3, :, 3) == 2 * round), 'a persistent reduction')
        end do
        target = 0
        call MPI_Request_free(requests(1))
        call check(all(target == 0), 'freeing an inactive request writes nothing')
    end subroutine

    subroutine windows
        type(MPI_Win) :: win
        call clear
        expected(2, :, 1) = theirs(1:4, 1, 1)
        call MPI_Win_create(source, 240_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win)
        call MPI_Win_fence(0, win)
        call MPI_Get(target(2, :, 1), 4, MPI_INTEGER, peer, 0_MPI_ADDRESS_KIND, 4, MPI_INTEGER, win)
        call MPI_Win_fence(0, win)
        call check(all(target == expected), 'a get')
        call MPI_Win_free(win)
    end subroutine

    subroutine windows_with_wide_items
        type(MPI_Win) :: win
        call clear
        expected(2, :, 1) = theirs(1:4, 1, 1)
        call MPI_Win_create(source, 240_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, win)
        call MPI_Win_fence(0, win)
        call MPI_Get(target(2, :, 1), 2, MPI_2INTEGER, peer, 0_MPI_ADDRESS_KIND, 2, MPI_2INTEGER, win)
        call MPI_Win_fence(0, win)
        call check(all(target == expected), 'a get of pairs')
        call MPI_Win_free(win)
    end subroutine

    ! A call that works on a copy must not put back the elements that it left alone.
    subroutine other_elements
        call clear
        call MPI_Irecv(target(1, :, 1), 1, MPI_2INTEGER, 0, 0, MPI_COMM_SELF, requests(1))
        target(1, 3, 1) = 3
        call MPI_Irecv(target(1, 4, 1), 1, MPI_INTEGER, 0, 1, MPI_COMM_SELF, requests(2))
        call MPI_Send([1, 2], 1, MPI_2INTEGER, 0, 0, MPI_COMM_SELF)
        call MPI_Send(4, 1, MPI_INTEGER, 0, 1, MPI_COMM_SELF)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
        call check(all(target(1, :, 1) == [1, 2, 3, 4]), 'elements beyond the count')
    end subroutine

    ! The copy lasts as long as the transfer does, also without a handle.
    subroutine freed_requests
        integer, allocatable :: litter(:)
        call clear
        call expect(10)
        call MPI_Issend(source(5:1:-2, :, 1:3:2), 5, MPI_2INTEGER, peer, 0, MPI_COMM_WORLD, requests(1))
        call MPI_Request_free(requests(1))
        do i = 1, 200
            litter = spread(-2, 1, i)
        end do
        call MPI_Barrier(MPI_COMM_WORLD)
        call MPI_Recv(target(2:4, ::2, :), 5, MPI_2INTEGER, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
        call MPI_Barrier(MPI_COMM_WORLD)
        call check(all(target == expected), 'a freed send')
    end subroutine

    ! Unlike any other file, a pipe is read after the call has returned.
    subroutine pipes
        type(MPI_File) :: file
        call clear
        if (rank == 0) call execute_command_line('mkfifo pipe')
        call MPI_Barrier(MPI_COMM_WORLD)
        call MPI_File_open(MPI_COMM_SELF, 'pipe', MPI_MODE_SEQUENTIAL + &
            merge(MPI_MODE_RDONLY, MPI_MODE_WRONLY, rank == 0), MPI_INFO_NULL, file)
        if (rank == 0) call MPI_File_iread_shared(file, target(1, :, 1), 2, MPI_2INTEGER, requests(1))
        call MPI_Barrier(MPI_COMM_WORLD)
        if (rank == 1) call MPI_File_iwrite_shared(file, source(1, :, 1), 2, MPI_2INTEGER, requests(1))
        call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
        call MPI_File_close(file)
        if (rank == 0) call check(all(target(1, :, 1) == theirs(1, :, 1)), 'pairs through a pipe')
    end subroutine

    subroutine components
        type particle
            real :: mass
            integer :: charge
        end type
        type(particle) :: particles(3)
        particles = particle(0.5, rank)
        call MPI_Bcast(particles%charge, 3, MPI_INTEGER, 1, MPI_COMM_WORLD)
        call check(all(particles%charge == 1) .and. all(particles%mass > 0.4), 'a component')
    end subroutine
end program
