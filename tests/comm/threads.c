/* Threads make communicators at once, and reach each constructor in a different order on each rank.
 */
#include "tests/check.h"

#include <pthread.h>

#define THREADS 4

static MPI_Comm parents[THREADS];
static int size;

static void *work(void *argument)
{
    MPI_Comm parent = *(MPI_Comm *)argument;
    int thread = (int)((MPI_Comm *)argument - parents);
    MPI_Group group;
    MPI_Comm_group(parent, &group);
    for (int round = 0; round < 60; round++) {
        MPI_Comm child;
        MPI_Request request = MPI_REQUEST_NULL;
        int way = (round + thread) % 4, sum;
        if (way == 0)
            MPI_Comm_dup(parent, &child);
        else if (way == 1)
            MPI_Comm_idup(parent, &child, &request);
        else if (way == 2)
            MPI_Comm_split(parent, 0, 0, &child);
        else
            MPI_Comm_create_group(MPI_COMM_WORLD, group, thread, &child);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Allreduce(&thread, &sum, 1, MPI_INT, MPI_SUM, child);
        CHECK_EQ(sum, thread * size);
        MPI_Comm_free(&child);
    }
    MPI_Group_free(&group);
    return NULL;
}

int main(void)
{
    int provided, rank;
    pthread_t threads[THREADS];
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &parents[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, &parents[(i + rank) % THREADS]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&parents[i]);
    return MPI_Finalize();
}
