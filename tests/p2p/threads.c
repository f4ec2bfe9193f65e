/* Threads that block in MPI at once: each must be woken by its message, from whichever thread. */
#include "common.h"

#include <pthread.h>

#define THREADS 4
#define ROUNDS 60

static void *pass_round_the_ring(void *argument)
{
    int tag = *(int *)argument;
    for (int round = 0; round < ROUNDS; round++) {
        int bytes = round % 20 ? round * 11 : 150000;
        unsigned char *data = new_pattern((size_t)bytes, tag / 2 + round);
        if (tag % 2) {
            MPI_Ssend(data, bytes, MPI_BYTE, right, tag - 1, WORLD);
        } else {
            MPI_Message message;
            memset(data, 0, (size_t)bytes);
            MPI_Mprobe(MPI_ANY_SOURCE, tag, WORLD, &message, MPI_STATUS_IGNORE);
            MPI_Mrecv(data, bytes, MPI_BYTE, &message, MPI_STATUS_IGNORE);
            check_pattern(data, (size_t)bytes, tag / 2 + round);
        }
        free(data);
    }
    return NULL;
}

static void *complete_request(void *request)
{
    MPI_Grequest_complete(*(MPI_Request *)request);
    return NULL;
}

int main(int argc, char **argv)
{
    int provided, tags[THREADS];
    pthread_t threads[THREADS];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK_EQ(provided, MPI_THREAD_MULTIPLE);
    find_neighbors();
    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        pthread_create(&threads[i], NULL, pass_round_the_ring, &tags[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    MPI_Request request, copy;
    MPI_Grequest_start(NULL, NULL, NULL, NULL, &request);
    copy = request;
    pthread_create(&threads[0], NULL, complete_request, (void *)&copy);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(request == MPI_REQUEST_NULL);
    pthread_join(threads[0], NULL);
    MPI_Finalize();
    return 0;
}
