/* Exercise 5: under --seed 0, a wildcard takes the lowest rank that has sent, however late. */
#include "tests/check.h"

#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    usleep(rank ? 10000U * (unsigned)(size - rank) : 0);
    for (int i = 0; i < 2 && rank > 0; i++)
        MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    for (int i = 2; i < 2 * size && rank == 0; i++) {
        MPI_Status status;
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
        CHECK_EQ(status.MPI_SOURCE, i / 2);
    }
    MPI_Finalize();
}
