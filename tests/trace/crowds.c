/* Runs with more than the page can show at once. The first argument names one. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define MOST_RANKS 64

static int rank, size;

/* Every message is on its way before the first is received. */
static void tangle(void)
{
    MPI_Request requests[MOST_RANKS];
    int theirs;
    for (int peer = 0; peer < size; peer++)
        MPI_Isend(&rank, 1, MPI_INT, peer, 0, WORLD, &requests[peer]);
    usleep(100000);
    for (int peer = 0; peer < size; peer++)
        MPI_Recv(&theirs, 1, MPI_INT, peer, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(size, requests, MPI_STATUSES_IGNORE);
}

/* A short while of messages between two long ones of nothing. */
static void burst(void)
{
    int theirs;
    MPI_Barrier(WORLD);
    usleep(300000);
    MPI_Barrier(WORLD);
    for (int step = 0; step < 30; step++)
        MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 0, &theirs, 1, MPI_INT,
                     (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
    usleep(300000);
}

static void long_line(void)
{
    int a_name_that_is_far_too_long_for_a_narrow_window_and_has_no_place_to_break_it = 0;
    MPI_Bcast(&a_name_that_is_far_too_long_for_a_narrow_window_and_has_no_place_to_break_it, 1,
              MPI_INT, 0, WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (strcmp(argv[1], "tangle") == 0 && size <= MOST_RANKS)
        tangle();
    if (strcmp(argv[1], "burst") == 0)
        burst();
    if (strcmp(argv[1], "line") == 0)
        long_line();
    return MPI_Finalize();
}
