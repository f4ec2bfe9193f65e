/* Loops that poll. polling.py runs them. */
#include "cases.h"

#include <pthread.h>
#include <unistd.h>

#define LONGER_THAN_PATIENCE 4.0
#define UNTIL(flag) for (int(flag) = 0; !(flag); usleep(10000))

static void compute(double seconds)
{
    for (double start = MPI_Wtime(); MPI_Wtime() - start < seconds;)
        continue;
}

static void *compute_and_send(void *unused)
{
    compute(LONGER_THAN_PATIENCE);
    MPI_Send(numbers, 1, MPI_INT, 0, 0, WORLD);
    return unused;
}

static void in_vain(void)
{
    CASE (probe) {
        MPI_Isend(numbers, 1, MPI_INT, size - 1, 7, WORLD, &request);
        if (rank == size - 1)
            UNTIL(found) MPI_Iprobe(0, 8, WORLD, &found, IGNORE);
        MPI_Wait(&request, IGNORE);
    }
    CASE (test) {
        MPI_Irecv(more, 1, MPI_INT, other, 0, WORLD, &request);
        UNTIL(done) MPI_Testall(1, &request, &done, MPI_STATUSES_IGNORE);
    }
    CASE (window) {
        MPI_Win window;
        MPI_Group group;
        MPI_Win_create(numbers, 4, 4, MPI_INFO_NULL, WORLD, &window);
        MPI_Win_get_group(window, &group);
        MPI_Group_incl(group, 1, &other, &group);
        if (rank == 0) {
            MPI_Win_post(group, 0, window);
            UNTIL(done) MPI_Win_test(window, &done);
        }
        MPI_Barrier(WORLD);
    }
    CASE (spin)
        for (int found = rank; !found;)
            MPI_Iprobe(1, 0, WORLD, &found, IGNORE);
}

static void cases(void)
{
    in_vain();
    CASE (computes) {
        int found;
        for (double start = MPI_Wtime(); rank == 0 && MPI_Wtime() - start < LONGER_THAN_PATIENCE;) {
            MPI_Iprobe(1, 0, WORLD, &found, IGNORE);
            compute(0.002);
            usleep(5000);
        }
    }
    CASE (partner_is_busy) {
        if (rank == 0)
            UNTIL(found) MPI_Iprobe(1, 0, WORLD, &found, IGNORE);
        else
            usleep(LONGER_THAN_PATIENCE * 1e6);
        MPI_Sendrecv(numbers, 1, MPI_INT, other, 0, more, 1, MPI_INT, other, 0, WORLD, IGNORE);
    }
    CASE (multiple_threads) {
        pthread_t thread;
        pthread_create(&thread, NULL, compute_and_send, NULL);
        UNTIL(found) MPI_Iprobe(0, 0, WORLD, &found, IGNORE);
        MPI_Recv(more, 1, MPI_INT, 0, 0, WORLD, IGNORE);
        pthread_join(thread, NULL);
    }
    CASE (leaves_loop) {
        int found;
        for (int i = 0; i < 100 && rank == 0; i++, usleep(10000))
            MPI_Iprobe(1, 0, WORLD, &found, IGNORE);
        if (rank == 0)
            usleep(LONGER_THAN_PATIENCE * 1e6);
    }
}
