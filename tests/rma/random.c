/* Random correct programs against a plain model, which every rank follows from the same seed. In
 * each round a block of memory has one use, so --check must stay silent however the ranks race. */
#include "flavors.h"

#include <stdint.h>

#define BLOCKS 8
#define ROUNDS 150
/* Ints in a block: enough that --check does not copy the window every time. */
#define LONGEST 2400

enum use {
    STORE,
    PUT,
    GET,
    GET_INTO_WINDOW,
    ACCUMULATE,
    USES
};
enum epoch {
    FENCE,
    POST,
    LOCK_ALL,
    LOCK_EACH,
    EPOCHS
};

static struct window window;
static uint64_t state;
static int length, model[MAX_RANKS][BLOCKS], was_got[MAX_RANKS][BLOCKS];
static int sources[MAX_RANKS][BLOCKS][LONGEST], results[MAX_RANKS][BLOCKS][LONGEST];

static int below(int limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % (unsigned)limit);
}

static int *fill(int *block, int value)
{
    for (int i = 0; i < length; i++)
        block[i] = value;
    return block;
}

static int *own_block(int block)
{
    return (int *)window.memory + block * length;
}

static void meet(void)
{
    int way = below(3), token = 0;
    if (way == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    if (way == 1)
        MPI_Allreduce(MPI_IN_PLACE, &token, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int step = 1; way == 2 && step < size; step++)
        MPI_Sendrecv_replace(&token, 1, MPI_INT, right, 0, left, 0, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
}

/* Block 0 is only ever read, so that it can be got into others. */
static void use_block(int target, int block, enum epoch epoch)
{
    enum use use = block == 0 ? GET : below(USES);
    int origin = below(size), value = below(1000), *source = sources[target][block];
    MPI_Aint at = window.starts[target] + (MPI_Aint)sizeof(int) * block * length;
    MPI_Win win = window.win;
    if (use == STORE && rank == target)
        fill(own_block(block), value);
    else if (use == PUT && rank == origin)
        MPI_Put(fill(source, value), length, MPI_INT, target, at, length, MPI_INT, win);
    else if (use == GET)
        MPI_Get(results[target][block], length, MPI_INT, target, at, length, MPI_INT, win);
    else if (use == GET_INTO_WINDOW && rank == target)
        MPI_Get(own_block(block), length, MPI_INT, target, window.starts[target], length, MPI_INT,
                win);
    else if (use == ACCUMULATE)
        MPI_Accumulate(fill(source, value), length, MPI_INT, target, at, length, MPI_INT, MPI_SUM,
                       win);
    if (below(4) == 0 && epoch >= LOCK_ALL)
        (below(2) ? MPI_Win_flush : MPI_Win_flush_local)(target, win);

    int *modelled = &model[target][block];
    was_got[target][block] = use == GET;
    if (use == GET_INTO_WINDOW)
        *modelled = model[target][0];
    else if (use == ACCUMULATE)
        *modelled += size * value;
    else if (use != GET)
        *modelled = value;
}

static void run_epoch(enum epoch epoch, MPI_Group all)
{
    if (epoch == FENCE) {
        MPI_Win_fence(0, window.win);
    } else if (epoch == POST) {
        MPI_Win_post(all, 0, window.win);
        MPI_Win_start(all, 0, window.win);
    } else {
        meet();
    }
    if (epoch == LOCK_ALL)
        MPI_Win_lock_all(0, window.win);
    for (int target = 0; target < size; target++) {
        int lock_type = below(2) == rank % 2 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE;
        if (epoch == LOCK_EACH)
            MPI_Win_lock(lock_type, target, 0, window.win);
        for (int block = 0; block < BLOCKS; block++)
            use_block(target, block, epoch);
        if (epoch == LOCK_EACH)
            MPI_Win_unlock(target, window.win);
    }
    if (epoch == LOCK_ALL)
        MPI_Win_unlock_all(window.win);
    if (epoch == FENCE) {
        MPI_Win_fence(0, window.win);
    } else if (epoch == POST) {
        MPI_Win_complete(window.win);
        MPI_Win_wait(window.win);
    } else {
        meet();
    }
}

static void check_and_change(void)
{
    for (int target = 0; target < size; target++) {
        for (int block = 0; block < BLOCKS; block++) {
            int *modelled = &model[target][block];
            CHECK(!was_got[target][block] || results[target][block][length - 1] == *modelled);
            CHECK(target != rank ||
                  (own_block(block)[0] == *modelled && own_block(block)[length - 1] == *modelled));
            if (below(4) == 0)
                *modelled = below(1000);
            if (target == rank)
                fill(own_block(block), *modelled);
        }
    }
}

int main(int argc, char **argv)
{
    MPI_Group all;
    MPI_Init(&argc, &argv);
    find_neighbors();
    MPI_Comm_group(MPI_COMM_WORLD, &all);
    state = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    for (int trial = 0; trial < 2 * FLAVORS; trial++) {
        length = trial % 2 ? 1 + below(9) : LONGEST;
        window = open_window(trial / 2, (MPI_Aint)sizeof(int) * BLOCKS * length);
        memset(model, 0, sizeof model);
        for (int round = 0; round < ROUNDS / size; round++) {
            run_epoch(below(EPOCHS), all);
            check_and_change();
        }
        close_window(&window);
    }
    MPI_Group_free(&all);
    MPI_Finalize();
}
