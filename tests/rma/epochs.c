/* Every access, in every kind of epoch, on every kind of memory, round a ring. */
#include "flavors.h"

enum epoch {
    FENCE,
    POST_WAIT,
    POST_TEST,
    LOCK,
    LOCK_UNCHECKED,
    LOCK_ALL,
    EPOCHS
};

#define MOST 20000 /* longs: several parcels */

static struct window window;
static enum epoch epoch;
static long *own, ours[MOST], theirs[MOST];

static void begin(void)
{
    MPI_Group origins = group_of(1, &left), targets = group_of(1, &right);
    if (epoch == FENCE) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, window.win);
    } else if (epoch <= POST_TEST) {
        MPI_Win_post(origins, 0, window.win);
        MPI_Win_start(targets, 0, window.win);
    } else {
        MPI_Barrier(MPI_COMM_WORLD);
        if (epoch == LOCK_ALL)
            MPI_Win_lock_all(0, window.win);
        else
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, right, epoch == LOCK ? 0 : MPI_MODE_NOCHECK,
                         window.win);
    }
    MPI_Group_free(&origins);
    MPI_Group_free(&targets);
}

static void end(void)
{
    if (epoch == FENCE) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, window.win);
    } else if (epoch <= POST_TEST) {
        MPI_Win_complete(window.win);
        if (epoch == POST_WAIT)
            MPI_Win_wait(window.win);
        for (int over = epoch == POST_WAIT; !over;)
            MPI_Win_test(window.win, &over);
    } else {
        if (epoch == LOCK_ALL)
            MPI_Win_unlock_all(window.win);
        else
            MPI_Win_unlock(right, window.win);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static long value(int of_rank, int index)
{
    return 1000000L * (of_rank + 1) + index;
}

static void expect(const long *values, int count, int of_rank, int times)
{
    for (int i = 0; i < count; i++)
        CHECK_THAT(values[i] == times * value(of_rank, i),
                   "flavor %d, epoch %d: item %d of %d is %ld", window.flavor, epoch, i, count,
                   values[i]);
}

static void arrays(int count)
{
    MPI_Aint at = window.starts[right];
    MPI_Win win = window.win;
    for (int i = 0; i < count; i++)
        ours[i] = value(rank, i);
    own[count] = -7;

    begin();
    MPI_Put(ours, count, MPI_LONG, right, at, count, MPI_LONG, win);
    MPI_Put(NULL, count, MPI_LONG, MPI_PROC_NULL, at, count, MPI_LONG, win);
    end();
    expect(own, count, left, 1);

    begin();
    MPI_Accumulate(ours, count, MPI_LONG, right, at, count, MPI_LONG, MPI_SUM, win);
    MPI_Get_accumulate(ours, count, MPI_LONG, theirs, count, MPI_LONG, right, at, count, MPI_LONG,
                       MPI_SUM, win);
    end();
    expect(theirs, count, rank, 2);
    expect(own, count, left, 3);

    begin();
    MPI_Get(theirs, count, MPI_LONG, right, at, count, MPI_LONG, win);
    end();
    expect(theirs, count, rank, 3);
    CHECK_EQ(own[count], -7);
}

static void elements(void)
{
    MPI_Aint at = window.starts[right];
    long five = 5, six = 6, nine = 9, seen[5], pair[2];
    own[0] = 1;
    own[1] = 2;
    begin();
    MPI_Fetch_and_op(&five, &seen[0], MPI_LONG, right, at, MPI_SUM, window.win);
    MPI_Compare_and_swap(&nine, &five, &seen[1], MPI_LONG, right, at, window.win);
    MPI_Compare_and_swap(&nine, &six, &seen[2], MPI_LONG, right, at, window.win);
    MPI_Fetch_and_op(NULL, &seen[3], MPI_LONG, right, at, MPI_NO_OP, window.win);
    MPI_Fetch_and_op(&five, &seen[4], MPI_LONG, right, at, MPI_REPLACE, window.win);
    MPI_Get_accumulate(&six, 1, MPI_LONG, pair, 2, MPI_LONG, right, at, 2, MPI_LONG, MPI_PROD,
                       window.win);
    end();
    CHECK(seen[0] == 1 && seen[1] == 6 && seen[2] == 6 && seen[3] == 9 && seen[4] == 9);
    CHECK(pair[0] == 5 && pair[1] == 2 && own[0] == 30 && own[1] == 2);
}

static void requests_and_flushes(void)
{
    MPI_Aint at = window.starts[right];
    MPI_Win win = window.win;
    MPI_Request requests[3];
    long item = 3, seen = 0;
    begin();
    MPI_Rput(&item, 1, MPI_LONG, right, at, 1, MPI_LONG, win, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    item = 4;
    MPI_Win_flush(right, win);
    MPI_Raccumulate(&item, 1, MPI_LONG, right, at, 1, MPI_LONG, MPI_SUM, win, &requests[0]);
    MPI_Rget_accumulate(&item, 1, MPI_LONG, &seen, 1, MPI_LONG, right, at, 1, MPI_LONG, MPI_SUM,
                        win, &requests[1]);
    MPI_Rget(NULL, 1, MPI_LONG, MPI_PROC_NULL, at, 1, MPI_LONG, win, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    CHECK_EQ(seen, 7);
    MPI_Accumulate(&item, 1, MPI_LONG, right, at, 1, MPI_LONG, MPI_SUM, win);
    MPI_Win_flush_local(right, win);
    item = 100;
    MPI_Accumulate(&item, 1, MPI_LONG, right, at, 1, MPI_LONG, MPI_SUM, win);
    MPI_Win_flush_local_all(win);
    item = 0;
    MPI_Win_flush_all(win);
    MPI_Rget(&seen, 1, MPI_LONG, right, at, 1, MPI_LONG, win, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    CHECK_EQ(seen, 115);
    end();
    CHECK_EQ(own[0], 115);
}

/* More small accesses than a queue holds. */
static void many_puts(int count)
{
    begin();
    for (int i = 0; i < count; i++) {
        ours[i] = value(rank, i);
        MPI_Put(&ours[i], 1, MPI_LONG, right, window.starts[right] + i * (MPI_Aint)sizeof(long), 1,
                MPI_LONG, window.win);
    }
    end();
    expect(own, count, left, 1);
}

/* An increment that only the lock makes atomic. */
static void mutual_exclusion(int rounds)
{
    own[0] = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < rounds; i++) {
        long counter, again;
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.win);
        MPI_Get(&counter, 1, MPI_LONG, 0, window.starts[0], 1, MPI_LONG, window.win);
        MPI_Win_flush(0, window.win);
        counter++;
        MPI_Put(&counter, 1, MPI_LONG, 0, window.starts[0], 1, MPI_LONG, window.win);
        MPI_Win_unlock(0, window.win);
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window.win);
        MPI_Get(&again, 1, MPI_LONG, 0, window.starts[0], 1, MPI_LONG, window.win);
        MPI_Win_unlock(0, window.win);
        CHECK(again >= counter);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQ(own[0], rank == 0 ? rounds * size : 0);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_neighbors();
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++) {
        window = open_window(flavor, (MOST + 1) * sizeof(long));
        own = window.memory;
        for (epoch = 0; epoch < EPOCHS; epoch++) {
            const int counts[] = {0, 1, 4, 5, 513, MOST};
            for (int i = 0; i < 6; i++)
                arrays(counts[i]);
            elements();
            many_puts(600);
            if (epoch >= LOCK)
                requests_and_flushes();
        }
        mutual_exclusion(100);
        close_window(&window);
    }
    MPI_Finalize();
}
