/* One broadcast, written twice: as a loop of sends from the root, and as a tree. */
#include <mpi.h>
#include <stdio.h>

#define COUNT 100000

static int rank, size;
static double data[COUNT];

static void by_loop(void)
{
    if (rank != 0)
        MPI_Recv(data, COUNT, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int dest = 1; rank == 0 && dest < size; dest++)
        MPI_Send(data, COUNT, MPI_DOUBLE, dest, 0, MPI_COMM_WORLD);
}

/* In each round, every rank that has the data passes it to one that has not. */
static void by_tree(void)
{
    for (int have = 1; have < size; have *= 2) {
        if (rank < have && rank + have < size)
            MPI_Send(data, COUNT, MPI_DOUBLE, rank + have, 0, MPI_COMM_WORLD);
        else if (rank >= have && rank < 2 * have)
            MPI_Recv(data, COUNT, MPI_DOUBLE, rank - have, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void try_out(const char *name, void (*broadcast)(void))
{
    data[COUNT - 1] = rank == 0;
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    broadcast();
    double seconds = MPI_Wtime() - start, slowest, reached;
    MPI_Reduce(&seconds, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    MPI_Reduce(&data[COUNT - 1], &reached, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("The %s reached %.0f ranks in %.1f ms\n", name, reached, slowest * 1000);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    try_out("loop", by_loop);
    try_out("tree", by_tree);
    MPI_Finalize();
    return 0;
}
