/* Mixed traffic in flat memory, for as many seconds as the argument says. */
#include "traffic.h"

#include <sys/param.h>

static long resident_kib(void)
{
    long kib = 0;
    char line[200];
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    CHECK(file);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "Pss:", 4) == 0)
            kib = strtol(line + 4, NULL, 10);
    fclose(file);
    MPI_Allreduce(MPI_IN_PLACE, &kib, 1, MPI_LONG, MPI_SUM, WORLD);
    return kib;
}

static void use_other_objects(int round)
{
    MPI_Comm half;
    MPI_Win window;
    int *counter, members, one = 1;
    MPI_Comm_split(WORLD, (rank + round) % 3 == 0, -rank, &half);
    MPI_Allreduce(&one, &members, 1, MPI_INT, MPI_SUM, half);
    MPI_Win_allocate(4 + round % 100000, 1, MPI_INFO_NULL, half, &counter, &window);
    *counter = 0;
    MPI_Win_fence(0, window);
    for (int target = 0; target < members; target++)
        MPI_Accumulate(&one, 1, MPI_INT, target, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_fence(0, window);
    CHECK_EQ(*counter, members);
    MPI_Win_free(&window);
    MPI_Comm_free(&half);
}

/* The job's memory must not grow once the first fifth of the time has warmed it up. */
static void soak(double seconds)
{
    double start = MPI_Wtime(), elapsed = 0;
    long warm_kib = 0;
    int round = 0;
    for (; elapsed < seconds; round++) {
        run_round((unsigned)round, round % 2, round / 2 % 2);
        use_other_objects(round);
        elapsed = MPI_Wtime() - start;
        MPI_Bcast(&elapsed, 1, MPI_DOUBLE, 0, WORLD);
        if (elapsed < seconds / 5 || !warm_kib)
            warm_kib = MAX(warm_kib, resident_kib());
    }
    long final_kib = resident_kib();
    if (rank == 0)
        printf("%d rounds; %ld KiB when warm, %ld KiB at the end\n", round, warm_kib, final_kib);
    CHECK(final_kib < warm_kib + warm_kib / 5);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_neighbors();
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    CHECK_EQ(argc, 2);
    soak(strtod(argv[1], NULL));
    MPI_Finalize();
    return 0;
}
