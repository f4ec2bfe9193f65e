/* All ranks update the same locations at once, by every accumulate call. Each rank's updates come
 * from its own seed, so every rank can work out what the window must hold in the end. */
#include "flavors.h"

#include <stdint.h>

#define CELLS 3000 /* longs: more than a parcel */
#define UPDATES 120
#define ROUNDS 60

static struct window window;

static int below(uint64_t *state, int limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int)((*state >> 33) % (unsigned)limit);
}

struct update {
    int target, first, count, stride, form;
    long amount;
};

static struct update next_update(uint64_t *state)
{
    struct update update = {.target = below(state, size), .form = below(state, 4)};
    update.stride = 1 + below(state, 2);
    update.count =
        update.form == 0 ? 1 : 1 + below(state, below(state, 4) ? 9 : CELLS / update.stride - 8);
    update.first = below(state, 8);
    update.amount = 1 + below(state, 1000);
    return update;
}

static void make_update(struct update update)
{
    static long amounts[CELLS], seen[CELLS];
    MPI_Aint at = window.starts[update.target] + update.first * (MPI_Aint)sizeof(long);
    MPI_Datatype cells;
    MPI_Request request;
    MPI_Type_vector(update.count, 1, update.stride, MPI_LONG, &cells);
    MPI_Type_commit(&cells);
    for (int i = 0; i < update.count; i++)
        amounts[i] = update.amount;
    if (update.form == 0) {
        MPI_Fetch_and_op(amounts, seen, MPI_LONG, update.target, at, MPI_SUM, window.win);
    } else if (update.form == 1) {
        MPI_Accumulate(amounts, update.count, MPI_LONG, update.target, at, 1, cells, MPI_SUM,
                       window.win);
    } else if (update.form == 2) {
        MPI_Get_accumulate(amounts, update.count, MPI_LONG, seen, update.count, MPI_LONG,
                           update.target, at, 1, cells, MPI_SUM, window.win);
    } else {
        MPI_Raccumulate(amounts, update.count, MPI_LONG, update.target, at, 1, cells, MPI_SUM,
                        window.win, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Type_free(&cells);
    MPI_Win_flush_local(update.target, window.win);
}

static void random_sums(uint64_t seed)
{
    long expected[CELLS] = {0};
    uint64_t state = seed + rank;
    MPI_Win_lock_all(0, window.win);
    for (int i = 0; i < UPDATES; i++)
        make_update(next_update(&state));
    MPI_Win_unlock_all(window.win);
    MPI_Barrier(MPI_COMM_WORLD);

    for (int origin = 0; origin < size; origin++) {
        state = seed + origin;
        for (int i = 0; i < UPDATES; i++) {
            struct update update = next_update(&state);
            for (int j = 0; update.target == rank && j < update.count; j++)
                expected[update.first + j * update.stride] += update.amount;
        }
    }
    for (int i = 0; i < CELLS; i++)
        CHECK_EQ(((long *)window.memory)[i], expected[i]);
}

static void start_afresh(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    memset(window.memory, 0, CELLS * sizeof(long));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, window.win);
}

static void finish(void)
{
    MPI_Win_unlock_all(window.win);
    MPI_Barrier(MPI_COMM_WORLD);
}

static int take_ticket(int way, MPI_Aint at)
{
    int one = 1, ticket = 0;
    if (way == 0)
        MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, at, MPI_SUM, window.win);
    else if (way == 1)
        MPI_Get_accumulate(&one, 1, MPI_INT, &ticket, 1, MPI_INT, 0, at, 1, MPI_INT, MPI_SUM,
                           window.win);
    for (int guess = -1, next; way == 2 && guess != ticket;) {
        guess = ticket;
        next = guess + 1;
        MPI_Compare_and_swap(&next, &guess, &ticket, MPI_INT, 0, at, window.win);
        MPI_Win_flush_local(0, window.win);
    }
    MPI_Win_flush_local(0, window.win);
    return ticket;
}

/* The counter is not aligned, and straddles a cache line where the window starts on one. */
static void tickets_are_unique(void)
{
    int taken[MAX_RANKS * ROUNDS] = {0};
    start_afresh();
    for (int i = 0; i < ROUNDS; i++) {
        int ticket = take_ticket((i + rank) % 3, window.starts[0] + 62);
        CHECK(ticket >= 0 && ticket < size * ROUNDS);
        taken[ticket]++;
    }
    finish();
    MPI_Allreduce(MPI_IN_PLACE, taken, size * ROUNDS, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int ticket = 0; ticket < size * ROUNDS; ticket++)
        CHECK_EQ(taken[ticket], 1);
}

/* An element wider than any atomic instruction is never seen half written. */
static void pairs_stay_whole(void)
{
    struct {
        double value;
        int index;
    } offer, seen;
    start_afresh();
    for (int i = 1; i <= ROUNDS; i++) {
        offer.value = offer.index = i * size + rank;
        MPI_Fetch_and_op(&offer, &seen, MPI_DOUBLE_INT, 0, window.starts[0], MPI_MAXLOC,
                         window.win);
        MPI_Win_flush(0, window.win);
        CHECK(seen.value == seen.index);
    }
    finish();
    memcpy(&seen, window.memory, sizeof seen);
    CHECK_EQ(seen.index, rank == 0 ? (ROUNDS + 1) * size - 1 : 0);
}

/* With no flush between them, large and small ones take effect in the order of their calls. */
static void accumulates_keep_their_order(void)
{
    static long values[8][CELLS], seen[8];
    MPI_Aint at = window.starts[right];
    start_afresh();
    for (int i = 0; i < 8; i++) {
        int count = i % 2 ? 1 : CELLS;
        values[i][0] = i + 1;
        MPI_Accumulate(values[i], count, MPI_LONG, right, at, count, MPI_LONG, MPI_REPLACE,
                       window.win);
        MPI_Fetch_and_op(NULL, &seen[i], MPI_LONG, right, at, MPI_NO_OP, window.win);
    }
    finish();
    for (int i = 0; i < 8; i++)
        CHECK_EQ(seen[i], i + 1);
}

/* Each operator, on one element and on several, agrees with a local reduction. */
static void operators(MPI_Datatype type, int op_count, int count)
{
    const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN,  MPI_MAX, MPI_LAND,
                          MPI_LOR, MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR};
    unsigned char operand[80], expected[80], seen[80];
    uint64_t state = 1;
    int bytes;
    MPI_Type_size(type, &bytes);
    bytes *= count;
    for (int i = 0; i < op_count; i++) {
        /* No byte ends in 7f or ff, so no real number is a NaN. */
        for (int j = 0; j < bytes; j++) {
            operand[j] = (unsigned char)(below(&state, 128) * 2);
            expected[j] = (unsigned char)(below(&state, 128) * 2);
        }
        memcpy(window.memory, expected, bytes);
        MPI_Win_fence(0, window.win);
        MPI_Get_accumulate(operand, count, type, seen, count, type, right, window.starts[right],
                           count, type, ops[i], window.win);
        MPI_Win_fence(0, window.win);
        CHECK(memcmp(seen, expected, bytes) == 0);
        MPI_Reduce_local(operand, expected, count, type, ops[i]);
        CHECK(memcmp(window.memory, expected, bytes) == 0);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_neighbors();
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++) {
        window = open_window(flavor, CELLS * sizeof(long));
        random_sums(100 * (uint64_t)flavor);
        tickets_are_unique();
        pairs_stay_whole();
        accumulates_keep_their_order();
        const MPI_Datatype types[] = {MPI_FLOAT, MPI_DOUBLE,   MPI_SIGNED_CHAR, MPI_UNSIGNED_SHORT,
                                      MPI_INT,   MPI_UNSIGNED, MPI_LONG};
        for (int i = 0; i < 14 && (flavor == OVER_MALLOC || flavor == ALLOCATED); i++)
            operators(types[i / 2], i < 4 ? 4 : 10, i % 2 ? 9 : 1);
        close_window(&window);
    }
    MPI_Finalize();
}
