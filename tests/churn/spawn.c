/* Children come and go, and leave nothing: not their cells, nor what they did not free, nor their
 * places in the job. A group still tells each from those that had its place before. */
#include "tests/churn/memory.h"

#define KEPT_GROUPS 300

static char data[MIB];

static void work(MPI_Comm inter, int is_child, int cycle)
{
    MPI_Comm merged;
    MPI_Datatype strided;
    MPI_Win win;
    int rank;
    MPI_Intercomm_merge(inter, is_child, &merged);
    MPI_Comm_rank(merged, &rank);
    MPI_Type_vector(256, 1024, 2048, MPI_BYTE, &strided);
    MPI_Type_commit(&strided);
    data[0] = (char)(is_child ? 0 : cycle);
    for (int i = 0; i < 5; i++)
        MPI_Bcast(data, 1, strided, 0, merged);
    CHECK_EQ(data[0], (char)cycle);
    MPI_Type_free(&strided);

    MPI_Win_create(data, MIB / 2, 1, MPI_INFO_NULL, merged, &win);
    MPI_Win_fence(0, win);
    if (rank == 0)
        MPI_Accumulate(data + MIB / 2, 100000, MPI_BYTE, 1, 0, 100000, MPI_BYTE, MPI_BOR, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    if (!is_child)
        MPI_Comm_free(&merged);
}

static void be_child(MPI_Comm parent, int works)
{
    int cycle;
    MPI_Bcast(&cycle, 1, MPI_INT, 0, parent);
    if (works) {
        void *memory;
        MPI_Win win;
        work(parent, 1, cycle);
        MPI_Alloc_mem(cycle % 2 ? 100 * KIB : 2 * MIB, MPI_INFO_NULL, &memory);
        MPI_Win_allocate(100 * KIB, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    }
    MPI_Comm_disconnect(&parent);
    MPI_Finalize();
    _exit(0); /* these leaks are the point, so no sanitizer may see them */
}

static void check_strangers(MPI_Group older, MPI_Group newer)
{
    int result, rank;
    MPI_Group both;
    MPI_Group_compare(older, newer, &result);
    CHECK_EQ(result, MPI_UNEQUAL);
    MPI_Group_translate_ranks(older, 1, (int[]){0}, newer, &rank);
    CHECK_EQ(rank, MPI_UNDEFINED);
    MPI_Group_intersection(newer, older, &both);
    CHECK(both == MPI_GROUP_EMPTY);
}

int main(int argc, char **argv)
{
    MPI_Comm inter;
    MPI_Group groups[KEPT_GROUPS];
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&inter);
    int cycles = (int)strtol(argv[1], NULL, 10), works = argc > 2;
    if (inter != MPI_COMM_NULL)
        be_child(inter, works);

    long shared = 0;
    for (int cycle = 0; cycle < cycles; cycle++) {
        MPI_Comm_spawn(argv[0], argv + 1, 1 + cycle % 3, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter,
                       MPI_ERRCODES_IGNORE);
        MPI_Bcast(&cycle, 1, MPI_INT, MPI_ROOT, inter);
        if (works)
            work(inter, 0, cycle);
        if (cycle < KEPT_GROUPS)
            MPI_Comm_remote_group(inter, &groups[cycle]);
        for (int older = 0; cycle < KEPT_GROUPS && older < cycle; older++)
            check_strangers(groups[older], groups[cycle]);
        MPI_Comm_disconnect(&inter);
        if (cycle == 100)
            shared = shared_bytes();
    }
    /* The last children may still be ending, and the heap keeps some free pages at hand. */
    for (int looks = 0; looks < 1000 && shared_bytes() - shared > (works ? 16 : 2) * MIB; looks++)
        usleep(10000);
    CHECK_GROWTH("spawning", shared_bytes() - shared, (works ? 16 : 2) * MIB);
    for (int cycle = 0; cycle < cycles && cycle < KEPT_GROUPS; cycle++)
        MPI_Group_free(&groups[cycle]);
    usleep(100000); /* without mpiexec, ending after all the children is a case of its own */
    return MPI_Finalize();
}
