/* Rank 2 goes wrong in the way that the argument names, after many calls that went well. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int data[4];

static void go_wrong(const char *way)
{
    if (strcmp(way, "deadlock") == 0)
        MPI_Recv(data, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    if (strcmp(way, "error") == 0)
        MPI_Send(data, 1, MPI_INT, 9999, 0, WORLD); /* error */
    if (strcmp(way, "truncation") == 0)
        MPI_Recv(data, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE); /* truncation */
    if (strcmp(way, "MPI_Abort") == 0)
        MPI_Abort(WORLD, 3); /* MPI_Abort */
    if (strcmp(way, "segfault") == 0)
        raise(SIGSEGV);
    if (strcmp(way, "abort") == 0)
        abort();
    if (strcmp(way, "exit") == 0)
        exit(1);
    if (strcmp(way, "kill") == 0)
        raise(SIGKILL);
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    for (int i = 0; i < 100; i++)
        MPI_Barrier(WORLD); /* went well */
    if (rank == 1 && strcmp(argv[1], "truncation") == 0)
        MPI_Send(data, 4, MPI_INT, 2, 0, WORLD);
    if (rank == 2)
        go_wrong(argv[1]);
    MPI_Recv(data, 1, MPI_INT, 2, 0, WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
