/* Shared memory goes back once it is no longer live, whatever its sizes and whoever held it. */
#include "tests/churn/memory.h"

#include <sys/wait.h>

#define BLOCKS 20000

static int rank, size;

static long settled_bytes(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    long bytes = shared_bytes();
    MPI_Barrier(MPI_COMM_WORLD);
    return bytes;
}

/* One block of each size outlives the others. */
static void sizes_come_and_go(void)
{
    static char *blocks[BLOCKS], *survivors[64];
    int survivor_count = 0;
    long before = settled_bytes(), live = 0;
    for (long bytes = 40; bytes < 3 * MIB; bytes += bytes / 3) {
        int count = (int)(16 * MIB / bytes < BLOCKS ? 16 * MIB / bytes : BLOCKS);
        for (int i = 0; i < count; i++) {
            MPI_Alloc_mem(bytes, MPI_INFO_NULL, &blocks[i]);
            memset(blocks[i], i, bytes);
        }
        for (int step = 0; step < 2; step++)
            for (int i = step; i < count; i += 2) {
                CHECK(blocks[i][0] == (char)i && blocks[i][bytes - 1] == (char)i);
                if (i != count / 2)
                    MPI_Free_mem(blocks[i]);
            }
        survivors[survivor_count++] = blocks[count / 2];
        live += bytes;
    }
    CHECK_GROWTH("MPI_Alloc_mem", settled_bytes() - before, (live + MIB) * size + 10 * MIB);
    while (survivor_count)
        MPI_Free_mem(survivors[--survivor_count]);
}

/* Each communicator stays alive, and is never used again. */
static void idle_communicators(const char *collective)
{
    static char in[MIB], out[MIB];
    MPI_Comm comms[100];
    long before = settled_bytes();
    for (int i = 0; i < 100; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        for (int run = 0; run < 8; run++)
            MPI_Barrier(comms[i]);
        in[MIB - 1] = (char)(rank == i % size ? i : 0);
        if (strcmp(collective, "bcast") == 0)
            MPI_Bcast(in, MIB, MPI_BYTE, i % size, comms[i]);
        else
            MPI_Allreduce(in, out, MIB, MPI_BYTE, MPI_BOR, comms[i]);
        CHECK_EQ((strcmp(collective, "bcast") == 0 ? in : out)[MIB - 1], i);
    }
    CHECK_GROWTH(collective, settled_bytes() - before, (8 + 7 * size) * MIB);
    for (int i = 0; i < 100; i++)
        MPI_Comm_free(&comms[i]);
}

static void burst_of_unexpected_messages(void)
{
    static char data[60000];
    static MPI_Request requests[1500];
    long before = settled_bytes();
    for (int i = 0; rank == 0 && i < 1500; i++)
        MPI_Isend(data, sizeof data, MPI_BYTE, 1, i, MPI_COMM_WORLD, &requests[i]);
    for (int i = 1500; rank == 1 && i-- > 0;)
        MPI_Recv(data, sizeof data, MPI_BYTE, 0, i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(rank == 0 ? 1500 : 0, requests, MPI_STATUSES_IGNORE);
    CHECK_GROWTH("a burst", settled_bytes() - before, (32 + 2 * size) * MIB);
}

/* Parent and child hold only the pages that either has stored to. */
static void fork_with(char *base, long bytes)
{
    const long places[] = {5, 100 * MIB - 1, 100 * MIB, 200 * MIB + 7};
    for (int i = 0; i < 4; i++)
        base[places[i]] = (char)(i + 1);
    long before = private_bytes_of(getpid());
    int status, child = fork();
    if (child == 0) {
        int good = private_bytes_of(getpid()) - before < 32 * MIB && base[bytes - 1] == 0;
        for (int i = 0; i < 4; i++)
            good &= base[places[i]] == i + 1;
        _exit(!good);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void untouched_window(void)
{
    char *base, rule = '2';
    MPI_Win win;
    FILE *file = fopen("/proc/sys/vm/overcommit_memory", "r");
    if (file) {
        rule = (char)fgetc(file);
        fclose(file);
    }
    if (rule == '2') {
        puts("this kernel may not overcommit, and then windows are reserved");
        MPI_Finalize();
        exit(77);
    }
    long before = settled_bytes();
    MPI_Win_allocate(256 * MIB, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    CHECK(base[0] == 0 && base[250 * MIB] == 0);
    fork_with(base, 256 * MIB);
    /* --check reads the first 16 MiB, and keeps a copy. */
    long most = getenv("CHALK_CHECK") ? 40 * MIB * size : 16 * MIB;
    CHECK_GROWTH("a window", settled_bytes() - before, most);
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (strcmp(argv[1], "sizes") == 0)
        sizes_come_and_go();
    else if (strcmp(argv[1], "burst") == 0)
        burst_of_unexpected_messages();
    else if (strcmp(argv[1], "untouched") == 0)
        untouched_window();
    else
        idle_communicators(argv[1]);
    return MPI_Finalize();
}
