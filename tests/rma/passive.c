/* Passive-target epochs finish whatever the target does meanwhile. If they did not, this would
 * hang: the target goes on only after all origins have unlocked. */
#include "flavors.h"

#include <signal.h>
#include <unistd.h>

#define ITEMS 6000 /* longs for each origin: several parcels */

enum pastime {
    COMPUTES,
    SLEEPS,
    WAITS_IN_MPI,
    POLLS_WITH_SYNC,
    POLLS_UNDER_LOCKS,
    POLLS_WITH_FETCHES,
    POLLS_WITH_REQUESTS,
    PASTIMES
};

static struct window window;
static pid_t target_pid;
static sigset_t wake_up;

/* Rank 0's first long counts the origins that have finished. */
static long count_finished(long more)
{
    long finished;
    MPI_Fetch_and_op(&more, &finished, MPI_LONG, 0, window.starts[0], MPI_SUM, window.win);
    MPI_Win_flush(0, window.win);
    return finished + more;
}

static long read_finished(enum pastime pastime)
{
    long finished;
    MPI_Request request;
    if (pastime == POLLS_WITH_FETCHES)
        return count_finished(0);
    if (pastime != POLLS_WITH_REQUESTS)
        return *(volatile long *)window.memory;
    MPI_Rget_accumulate(NULL, 0, MPI_LONG, &finished, 1, MPI_LONG, 0, window.starts[0], 1, MPI_LONG,
                        MPI_NO_OP, window.win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return finished;
}

static void act_as_origin(enum pastime pastime)
{
    static long values[ITEMS], seen[ITEMS];
    MPI_Aint at = window.starts[0] + (MPI_Aint)sizeof values * rank;
    for (int i = 0; i < ITEMS; i++)
        values[i] = rank * ITEMS + i + pastime;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.win);
    MPI_Put(values, ITEMS, MPI_LONG, 0, at, ITEMS, MPI_LONG, window.win);
    MPI_Win_flush(0, window.win);
    for (int i = 0; i < 300; i++)
        MPI_Accumulate(&values[i], 1, MPI_LONG, 0, at + i * (MPI_Aint)sizeof(long), 1, MPI_LONG,
                       MPI_SUM, window.win);
    MPI_Accumulate(values + 300, ITEMS - 300, MPI_LONG, 0, at + 300 * (MPI_Aint)sizeof(long),
                   ITEMS - 300, MPI_LONG, MPI_SUM, window.win);
    MPI_Win_flush(0, window.win);
    MPI_Get(seen, ITEMS, MPI_LONG, 0, at, ITEMS, MPI_LONG, window.win);
    long finished = count_finished(1);
    MPI_Win_unlock(0, window.win);
    for (int i = 0; i < ITEMS; i++)
        CHECK_EQ(seen[i], 2 * values[i]);

    if (finished == size - 1 && pastime == SLEEPS)
        kill(target_pid, SIGUSR1);
    if (finished == size - 1 && pastime == WAITS_IN_MPI)
        MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
}

static void act_as_target(enum pastime pastime)
{
    const long *own = window.memory;
    int signal;
    if (pastime == SLEEPS)
        sigwait(&wake_up, &signal);
    if (pastime == WAITS_IN_MPI)
        MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (long finished = 0; finished < size - 1;) {
        if (pastime >= POLLS_UNDER_LOCKS)
            MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window.win);
        if (pastime == POLLS_WITH_SYNC)
            MPI_Win_sync(window.win);
        finished = read_finished(pastime);
        if (pastime >= POLLS_UNDER_LOCKS)
            MPI_Win_unlock(0, window.win);
    }
    MPI_Win_sync(window.win);
    for (int i = ITEMS; i < size * ITEMS; i++)
        CHECK_EQ(own[i], 2L * (i + pastime));
}

int main(int argc, char **argv)
{
    sigemptyset(&wake_up);
    sigaddset(&wake_up, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wake_up, NULL);
    MPI_Init(&argc, &argv);
    find_neighbors();
    target_pid = getpid();
    MPI_Bcast(&target_pid, sizeof target_pid, MPI_BYTE, 0, MPI_COMM_WORLD);
    CHECK(target_pid > 1);
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++) {
        window = open_window(flavor, (MPI_Aint)sizeof(long) * ITEMS * size);
        for (enum pastime pastime = 0; pastime < PASTIMES; pastime++) {
            if (rank == 0)
                act_as_target(pastime);
            else
                act_as_origin(pastime);
            MPI_Barrier(MPI_COMM_WORLD);
            *(long *)window.memory = 0;
            MPI_Barrier(MPI_COMM_WORLD);
        }
        close_window(&window);
    }
    MPI_Finalize();
}
