/* Threads make collectives at once, each on a communicator of its own. */
#include "tests/check.h"

#include <pthread.h>

#define THREADS 3
#define ITEMS 5000

static int size;

static void *work(void *argument)
{
    MPI_Comm comm = *(MPI_Comm *)argument;
    int *data = calloc(ITEMS, sizeof *data);
    for (int round = 0; round < 100; round++) {
        int count = round % 5 ? 1 : ITEMS, root = round % size;
        MPI_Request request;
        data[count - 1] = round;
        MPI_Allreduce(MPI_IN_PLACE, data, count, MPI_INT, MPI_MAX, comm);
        MPI_Iallreduce(MPI_IN_PLACE, &data[count - 1], 1, MPI_INT, MPI_SUM, comm, &request);
        MPI_Barrier(comm);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Bcast(data, count, MPI_INT, root, comm);
        CHECK_EQ(data[count - 1], round * size);
    }
    free(data);
    return NULL;
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Comm comms[THREADS];
    pthread_t threads[THREADS];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < THREADS; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        pthread_create(&threads[i], NULL, work, &comms[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Finalize();
}
