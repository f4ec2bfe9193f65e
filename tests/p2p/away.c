/* A receive of any size ends while its sender stays out of MPI, if the kernel allows a single copy.
 */
#include "common.h"

#include <sched.h>
#include <sys/uio.h>
#include <unistd.h>

static int may_read_peer(void)
{
    long word = 0, mine[2] = {getpid(), (long)&word}, theirs[2];
    MPI_Sendrecv(mine, 2, MPI_LONG, 1 - rank, 0, theirs, 2, MPI_LONG, 1 - rank, 0, WORLD,
                 MPI_STATUS_IGNORE);
    const char *setting = getenv("CHALK_SINGLE_COPY");
    struct iovec here = {mine, sizeof word}, there = {(void *)theirs[1], sizeof word};
    int is_off = setting && strcmp(setting, "0") == 0;
    int may = !is_off && process_vm_readv((pid_t)theirs[0], &here, 1, &there, 1, 0) > 0;
    MPI_Allreduce(MPI_IN_PLACE, &may, 1, MPI_INT, MPI_LAND, WORLD);
    return may;
}

/* The sender leaves MPI in the middle of a stream. */
static int ends_without_sender(int *received, int mark)
{
    int bytes = 40 << 20, ended = 0;
    unsigned char *data = new_pattern(bytes, rank);
    MPI_Request request;
    if (rank == 0) {
        MPI_Isend(data, bytes, MPI_BYTE, 1, 0, WORLD, &request);
        MPI_Recv(NULL, 0, MPI_BYTE, 1, 1, WORLD, MPI_STATUS_IGNORE);
        for (int naps = 0; !ended && naps < 5000; naps++, usleep(1000))
            ended = __atomic_load_n(received, __ATOMIC_ACQUIRE) == mark;
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(data, bytes, MPI_BYTE, 0, 0, WORLD, &request);
        MPI_Send(NULL, 0, MPI_BYTE, 0, 1, WORLD);
        usleep(50000);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        __atomic_store_n(received, mark, __ATOMIC_RELEASE);
        check_pattern(data, bytes, 0);
    }
    free(data);
    MPI_Bcast(&ended, 1, MPI_INT, 0, WORLD);
    return ended;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_neighbors();
    if (!may_read_peer()) {
        if (rank == 0)
            puts("single copies are refused or switched off");
        MPI_Finalize();
        return 77;
    }
    int unit, *received;
    MPI_Win window;
    MPI_Aint size;
    MPI_Win_allocate_shared(sizeof(int), 1, MPI_INFO_NULL, WORLD, &received, &window);
    *received = 0;
    MPI_Barrier(WORLD);
    MPI_Win_shared_query(window, 1, &size, &unit, &received);

    for (int bytes = 1; bytes <= LARGE; bytes = 5 * bytes + 2) {
        unsigned char *data = new_pattern(bytes, rank);
        if (rank == 0) {
            MPI_Request request;
            MPI_Issend(data, bytes, MPI_BYTE, 1, 0, WORLD, &request);
            while (__atomic_load_n(received, __ATOMIC_ACQUIRE) != bytes)
                sched_yield();
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        } else {
            MPI_Recv(data, bytes, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
            __atomic_store_n(received, bytes, __ATOMIC_RELEASE);
            check_pattern(data, bytes, 0);
        }
        free(data);
        MPI_Barrier(WORLD);
    }
    /* If it leaves just as it is cleared to send, the receive does wait for it. */
    CHECK(ends_without_sender(received, -1) || ends_without_sender(received, -2) ||
          ends_without_sender(received, -3));
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
