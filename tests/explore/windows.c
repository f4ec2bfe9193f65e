/* Programs with a known set of orders at a window, for search.py. Rank 0 only looks at the end. */
#include "ways.h"

#include <limits.h>

static MPI_Win window;
static int cells[2];

static void append_rank(void)
{
    int value;
    MPI_Get(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_flush(0, window);
    value = value * 10 + rank;
    MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_flush(0, window);
}

static void in_window(int lock_type, void (*body)(void))
{
    MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, WORLD, &window);
    if (rank) {
        MPI_Win_lock(lock_type, 0, 0, window); /* the lock */
        body();
        MPI_Win_unlock(0, window);
    }
    MPI_Win_free(&window);
    see(cells[0]);
}

static void locks(void)
{
    in_window(MPI_LOCK_EXCLUSIVE, append_rank);
}

static void swap_rank(void)
{
    static int earlier;
    MPI_Fetch_and_op(&rank, &earlier, MPI_INT, 0, 0, MPI_REPLACE, window);
}

static void atomics(void)
{
    in_window(MPI_LOCK_SHARED, swap_rank);
}

static void add_rank(void)
{
    MPI_Accumulate(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
}

static void sums(void)
{
    in_window(MPI_LOCK_SHARED, add_rank);
}

static void append_under_spin_lock(void)
{
    int holder, nobody = 0;
    do {
        MPI_Compare_and_swap(&rank, &nobody, &holder, MPI_INT, 0, 1, window);
        MPI_Win_flush(0, window);
    } while (holder);
    append_rank();
    MPI_Fetch_and_op(&nobody, &holder, MPI_INT, 0, 1, MPI_REPLACE, window);
    MPI_Win_flush(0, window);
}

static void spin_lock(void)
{
    in_window(MPI_LOCK_SHARED, append_under_spin_lock);
}

/* ---- Rank 1 looks at the second cell, and any other rank sets it. ---- */

static const int one = 1;

static int raises_flag(void)
{
    if (rank != 1)
        MPI_Accumulate(&one, 1, MPI_INT, 0, 1, 1, MPI_INT, MPI_REPLACE, window);
    return rank != 1;
}

static void try_up_to(int most)
{
    int tries = 0;
    for (int flag = raises_flag(); !flag && tries < most; tries += !flag) {
        MPI_Fetch_and_op(NULL, &flag, MPI_INT, 0, 1, MPI_NO_OP, window); /* the look */
        MPI_Win_flush(0, window);
    }
    tries = most < 9 ? tries : 9;
    if (rank == 1)
        MPI_Put(&tries, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_flush(0, window);
}

static void try_three_times(void)
{
    try_up_to(3);
}

static void retry(void)
{
    in_window(MPI_LOCK_SHARED, try_three_times);
}

static void try_for_ever(void)
{
    try_up_to(INT_MAX);
}

static void atomic_flag(void)
{
    in_window(MPI_LOCK_SHARED, try_for_ever);
}

static void get_until_set(void)
{
    for (int flag = raises_flag(); !flag; MPI_Win_flush(0, window))
        MPI_Get(&flag, 1, MPI_INT, 0, 1, 1, MPI_INT, window);
}

static void plain_flag(void)
{
    in_window(MPI_LOCK_SHARED, get_until_set);
}

/* Rank 0 spins on its own memory, until a rank that first has a choice to make sets it. */
static void own_flag(void)
{
    volatile int *flag;
    MPI_Win_allocate(sizeof *flag, sizeof *flag, MPI_INFO_NULL, WORLD, &flag, &window);
    *flag = 0;
    MPI_Barrier(WORLD);
    MPI_Win_lock_all(0, window);
    if (rank > 1)
        send_to(1, 0);
    int first = rank == 1 ? receive(ANY, 0) : 0;
    if (rank == 1)
        MPI_Put(&first, 1, MPI_INT, 0, 0, 1, MPI_INT, window), receive(ANY, 0);
    while (rank == 0 && !*flag)
        MPI_Win_sync(window);
    MPI_Win_unlock_all(window);
    see(*flag);
    MPI_Win_free(&window);
}

/* One line locks to look, and then to write. That is no loop. */
static void look_then_append(void)
{
    MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, WORLD, &window);
    for (volatile int looks = rank == 2; rank && looks >= 0; looks--) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        if (!looks)
            append_rank();
        MPI_Win_unlock(0, window);
    }
    MPI_Win_free(&window);
    see(cells[0]);
    gather();
}

static void crossed_locks(void)
{
    MPI_Win_create(cells, sizeof cells, sizeof(int), MPI_INFO_NULL, WORLD, &window);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1 - rank, 0, window);
    MPI_Win_unlock(1 - rank, window);
    MPI_Win_unlock(rank, window);
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    static const struct way ways[] = {
        WAY(locks), WAY(crossed_locks), WAY(atomics),    WAY(sums),     WAY(spin_lock),
        WAY(retry), WAY(atomic_flag),   WAY(plain_flag), WAY(own_flag), WAY(look_then_append)};
    return run_way(argc, argv, ways);
}
