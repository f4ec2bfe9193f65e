/* Threads that share an epoch, threads that lock different targets, and threads with a window each.
 */
#include "flavors.h"

#include <pthread.h>

#define THREADS 3
#define ROUNDS 100

static struct window windows[THREADS];

static void run_threads(void *(*work)(void *))
{
    static int numbers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        CHECK_EQ(pthread_create(&threads[i], NULL, work, &numbers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void *count_in_one_epoch(void *unused)
{
    long one = 1, before, last = -1;
    for (int i = 0; i < ROUNDS; i++, last = before) {
        MPI_Fetch_and_op(&one, &before, MPI_LONG, right, windows[0].starts[right], MPI_SUM,
                         windows[0].win);
        MPI_Win_flush(right, windows[0].win);
        CHECK(before > last);
    }
    return unused;
}

static void *count_under_locks(void *number)
{
    int target = *(int *)number;
    for (int i = 0; i < ROUNDS && target < size; i++) {
        long counter;
        MPI_Aint at = windows[1].starts[target];
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, windows[1].win);
        MPI_Get(&counter, 1, MPI_LONG, target, at, 1, MPI_LONG, windows[1].win);
        MPI_Win_flush(target, windows[1].win);
        counter++;
        MPI_Put(&counter, 1, MPI_LONG, target, at, 1, MPI_LONG, windows[1].win);
        MPI_Win_unlock(target, windows[1].win);
    }
    return NULL;
}

static void *fence_own_window(void *number)
{
    const struct window *window = &windows[*(int *)number];
    for (long i = 0; i < ROUNDS / 4; i++) {
        MPI_Win_fence(0, window->win);
        MPI_Put(&i, 1, MPI_LONG, right, window->starts[right], 1, MPI_LONG, window->win);
        MPI_Win_fence(0, window->win);
        CHECK_EQ(*(long *)window->memory, i);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK_EQ(provided, MPI_THREAD_MULTIPLE);
    find_neighbors();
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++) {
        for (int i = 0; i < THREADS; i++)
            windows[i] = open_window(flavor, sizeof(long));
        MPI_Win_lock_all(0, windows[0].win);
        run_threads(count_in_one_epoch);
        MPI_Win_unlock_all(windows[0].win);
        run_threads(count_under_locks);
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK_EQ(*(long *)windows[0].memory, THREADS * ROUNDS);
        CHECK_EQ(*(long *)windows[1].memory, rank < THREADS ? size * ROUNDS : 0);
        run_threads(fence_own_window);
        for (int i = 0; i < THREADS; i++)
            close_window(&windows[i]);
    }
    MPI_Finalize();
}
