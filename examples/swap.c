/* Two ranks swap a number, in the way that the argument names. The first two ways are wrong. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    int rank, size, theirs;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int other = size - 1 - rank;
    int mine = 100 + rank;
    const char *way = argc > 1 ? argv[1] : "receive-first";

    if (strcmp(way, "receive-first") == 0) {
        MPI_Recv(&theirs, 1, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(&mine, 1, MPI_INT, other, 0, MPI_COMM_WORLD);
    } else if (strcmp(way, "send-first") == 0) {
        /* Works only while the library happens to buffer the message. */
        MPI_Send(&mine, 1, MPI_INT, other, 0, MPI_COMM_WORLD);
        MPI_Recv(&theirs, 1, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (strcmp(way, "nonblocking") == 0) {
        MPI_Request request;
        MPI_Irecv(&theirs, 1, MPI_INT, other, 0, MPI_COMM_WORLD, &request);
        MPI_Send(&mine, 1, MPI_INT, other, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Sendrecv(&mine, 1, MPI_INT, other, 0, &theirs, 1, MPI_INT, other, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
    printf("Rank %d got %d\n", rank, theirs);
    MPI_Finalize();
    return 0;
}
