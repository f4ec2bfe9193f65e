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

static MPI_Comm doomed_comm;
static MPI_Datatype doomed_type;

/* Its send tells the main thread that the call has begun. */
static void *receive_with_doomed_handles(void *numbers)
{
    MPI_Sendrecv(NULL, 0, MPI_INT, rank, 0, numbers, 1, doomed_type, left, 1, doomed_comm,
                 MPI_STATUS_IGNORE);
    return NULL;
}

static void free_what_a_blocked_call_uses(void)
{
    int sent[] = {1, 2, 3}, numbers[6] = {0};
    pthread_t thread;
    MPI_Request send;
    MPI_Datatype successor;
    MPI_Comm_dup(WORLD, &doomed_comm);
    MPI_Type_vector(3, 1, 2, MPI_INT, &doomed_type);
    MPI_Type_commit(&doomed_type);
    MPI_Send_init(sent, 3, MPI_INT, right, 1, doomed_comm, &send);
    pthread_create(&thread, NULL, receive_with_doomed_handles, numbers);
    MPI_Recv(NULL, 0, MPI_INT, rank, 0, doomed_comm, MPI_STATUS_IGNORE);
    MPI_Type_free(&doomed_type);
    MPI_Comm_free(&doomed_comm);
    MPI_Type_contiguous(3, MPI_INT, &successor);
    MPI_Type_commit(&successor);
    MPI_Barrier(WORLD);
    MPI_Start(&send);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    pthread_join(thread, NULL);
    for (int i = 0; i < 6; i++)
        CHECK_EQ(numbers[i], i % 2 ? 0 : i / 2 + 1);
    MPI_Request_free(&send);
    MPI_Type_free(&successor);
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
    free_what_a_blocked_call_uses();
    MPI_Finalize();
    return 0;
}
