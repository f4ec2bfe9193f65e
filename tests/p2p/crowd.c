/* Senders that sleep for room in one inbox are all woken, however its owner receives. */
#include "common.h"

#include <unistd.h>

#define EACH 1000

static void receive(int manner, int source, int *value, MPI_Status *status)
{
    MPI_Request request;
    MPI_Irecv(value, 1, MPI_INT, manner == 0 ? source : MPI_ANY_SOURCE, manner, WORLD, &request);
    for (int done = 0; manner == 1 && !done;)
        MPI_Request_get_status(request, &done, status);
    MPI_Wait(&request, status);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_neighbors();
    int *received = calloc(size, sizeof *received);
    for (int manner = 0; manner < 3; manner++) {
        for (int i = 0; rank > 0 && i < EACH; i++)
            MPI_Send(&(int){manner * EACH + i}, 1, MPI_INT, 0, manner, WORLD);
        if (rank == 0)
            usleep(20000); /* so that they fall asleep */
        for (int i = 0, value; rank == 0 && i < EACH * (size - 1); i++) {
            MPI_Status status;
            receive(manner, size - 1 - i / EACH, &value, &status);
            CHECK_EQ(value, received[status.MPI_SOURCE]++);
        }
        MPI_Barrier(WORLD);
    }
    free(received);
    return MPI_Finalize();
}
