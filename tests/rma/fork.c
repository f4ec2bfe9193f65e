/* A forked child has a snapshot of memory from MPI_Alloc_mem and MPI_Win_allocate, as of any other.
 * Only a window from MPI_Win_allocate_shared stays shared. */
#include "tests/check.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define BLOCKS 40

static char *blocks[BLOCKS], *reset;
static long sizes[BLOCKS];

static void fill(char value)
{
    for (int i = 0; i < BLOCKS; i++)
        memset(blocks[i], value + i, sizes[i]);
}

static int all_hold(char value)
{
    for (int i = 0; i < BLOCKS; i++)
        if (blocks[i][0] != (char)(value + i) ||
            memcmp(blocks[i], blocks[i] + 1, sizes[i] - 1) != 0)
            return 0;
    return 1;
}

/* A library's handler, which may be older than any block. */
static void reset_in_child(void)
{
    *reset = 0;
}

/* The child looks only after its parent has stored. Then it forks in turn. */
static int child_is_apart(char value, int generations, char *shared)
{
    int go[2], status;
    char byte = 0;
    fill(value);
    pid_t child = pipe(go) ? -1 : fork();
    if (child == 0) {
        int good = read(go[0], &byte, 1) == 1 && all_hold(value);
        fill(-1);
        ++*shared;
        if (generations > 1)
            good &= child_is_apart(7, generations - 1, shared);
        MPI_Free_mem(blocks[21]); /* as a destructor might */
        _exit(!good);
    }
    fill((char)(value + 1));
    return child > 0 && write(go[1], &byte, 1) == 1 && waitpid(child, &status, 0) == child &&
           status == 0 && all_hold((char)(value + 1));
}

int main(int argc, char **argv)
{
    int rank, size;
    char *shared, *unused;
    MPI_Win allocated, created, together, mostly_empty;
    MPI_Info aligned;
    pthread_atfork(NULL, NULL, reset_in_child);
    MPI_Init(&argc, &argv);
    MPI_Alloc_mem(1, MPI_INFO_NULL, &reset);
    *reset = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Info_create(&aligned);
    MPI_Info_set(aligned, "mpi_minimum_memory_alignment", "8192");
    MPI_Win_allocate(sizes[0] = 100, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &blocks[0], &allocated);
    MPI_Win_allocate_shared(1, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &shared, &together);
    MPI_Win_allocate(rank ? 0 : 1 << 21, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &unused, &mostly_empty);
    for (int i = 1; i < BLOCKS; i++) {
        void *gone;
        sizes[i] = (1L << i % 23) + i;
        MPI_Alloc_mem(sizes[i], MPI_INFO_NULL, &gone);
        MPI_Alloc_mem(sizes[i], i % 3 ? MPI_INFO_NULL : aligned, &blocks[i]);
        MPI_Free_mem(gone);
    }
    MPI_Win_create(blocks[12], sizes[12], 1, MPI_INFO_NULL, MPI_COMM_WORLD, &created);
    *shared = 0;
    CHECK(child_is_apart(1, 2, shared));
    CHECK(child_is_apart(50, 1, shared));
    CHECK_EQ(*reset, 1);
    /* With larger pages, a small window may share one with a block. */
    CHECK(*shared == 3 || getpagesize() > 4096);

    /* The parent's memory is still what the others reach. */
    MPI_Win_fence(0, created);
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, created);
    MPI_Win_fence(0, created);
    CHECK_EQ(*(int *)blocks[12], (rank + size - 1) % size);

    MPI_Win_free(&created);
    MPI_Win_free(&mostly_empty);
    MPI_Win_free(&together);
    MPI_Win_free(&allocated);
    for (int i = 1; i < BLOCKS; i++)
        MPI_Free_mem(blocks[i]);
    MPI_Free_mem(reset);
    MPI_Info_free(&aligned);
    return MPI_Finalize();
}
