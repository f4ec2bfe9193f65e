/* Threads that wait beside a busy one sleep through its messages, and each wakes for its own. And
 * however ranks move between cores, none is left bound to one. */
#include "common.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#define IDLERS 24
#define MESSAGES 5000

static long sleeps[IDLERS];

static void *idle(void *count)
{
    int tag = 1 + (int)((long *)count - sleeps), value = 0;
    struct rusage before, after;
    getrusage(RUSAGE_THREAD, &before);
    if (tag % 2)
        MPI_Probe(left, tag, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(&value, 1, MPI_INT, left, tag, WORLD, MPI_STATUS_IGNORE);
    getrusage(RUSAGE_THREAD, &after);
    CHECK_EQ(value, tag);
    *(long *)count = after.ru_nvcsw - before.ru_nvcsw;
    return NULL;
}

static void exchange(int count)
{
    for (int i = 0; i < count; i++) {
        int value = i;
        MPI_Sendrecv_replace(&value, 1, MPI_INT, right, 0, left, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQ(value, i);
    }
}

int main(int argc, char **argv)
{
    int level, restless = 0;
    cpu_set_t before, after;
    pthread_t threads[IDLERS];
    CHECK(sched_getaffinity(0, sizeof before, &before) == 0);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    find_neighbors();
    for (int i = 0; i < IDLERS; i++)
        CHECK(pthread_create(&threads[i], NULL, idle, &sleeps[i]) == 0);
    exchange(MESSAGES);

    /* Half are woken while this thread polls, and half while it is outside MPI. */
    for (int tag = IDLERS; tag > 0; tag--) {
        MPI_Send(&tag, 1, MPI_INT, right, tag, WORLD);
        exchange(tag % 4 < 2 ? 100 : 0);
        pthread_join(threads[tag - 1], NULL);
    }
    /* One at a time watches for the others. */
    for (int i = 0; i < IDLERS; i++)
        restless += sleeps[i] > MESSAGES / 20;
    CHECK(restless < IDLERS / 2);
    CHECK(sched_getaffinity(0, sizeof after, &after) == 0 && CPU_EQUAL(&before, &after));
    return MPI_Finalize();
}
