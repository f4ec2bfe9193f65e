/* A board's life, its flow control, and waiting on it. */
#include "src/coll/board.h"

#include "src/p2p/transfer.h"

#include <stdlib.h>

/* A board takes its cells back in its next rounds, which may never come. So past this many bytes,
 * progress asks the members how far they are. */
#define LENT_WITHOUT_ASKING (2 * RING_ROUNDS * LARGEST_CELL)

unsigned boards_joined;

static struct link lending_boards = EMPTY_LIST(lending_boards);
static size_t lent_bytes;
static bool is_asking;

static size_t board_bytes(int size)
{
    /* From a page up, a block is aligned as OWN_LINES needs. */
    return sizeof(struct shared_board) + (size_t)size * sizeof(struct seat);
}

shared_offset board_create(int size)
{
    shared_offset offset = shared_allocate(board_bytes(size));
    if (offset)
        ((struct shared_board *)shared_at(offset))->crowded = job_is_crowded();
    return offset;
}

struct board *board_join(shared_offset offset, const struct context *context)
{
    struct shared_board *shared = shared_at(offset);
    /* Round 0 is never used, so that no stamp is 0. */
    struct board board = {shared,      &shared->seats[context->rank], context, offset, .round = 1,
                          .settled = 1};
    boards_joined++;
    return duplicate(&board, 1, sizeof board);
}

static size_t lent_size(const struct lent_cell *lent)
{
    return lent->cell ? cell_class_bytes(cell_class(lent->bytes)) : 0;
}

static void take_back(struct lent_cell *lent)
{
    if (lent->cell)
        cell_give_back(lent->cell, lent->bytes);
    lent->cell = 0;
}

void board_leave(struct board *board)
{
    int size = board->context->size;
    for (int i = 0; board->lent_count && i < RING_ROUNDS; i++)
        lent_bytes -= lent_size(&board->seat->lent[i]);
    if (board->lent_count)
        list_remove(&board->lending);
    if (fetch_add(&board->shared->members_gone, 1) + 1 == (uint64_t)size) {
        for (int rank = 0; rank < size; rank++)
            for (int i = 0; i < RING_ROUNDS; i++)
                take_back(&board->shared->seats[rank].lent[i]);
        shared_free(board->offset, board_bytes(size));
    }
    boards_joined--;
    free(board);
}

/* A wait for a word to reach a value from `least` to `most`. */
struct watch {
    const atomic64 *word;
    uint64_t least, most;
    atomic64 *sleepers;
    int rank;
};

static bool watch_is_over(void *argument)
{
    const struct watch *watch = argument;
    /* On the last look before sleeping, ask to be woken. The update is the fence that pairs with
     * the writer's: either it sees our bit, or we see its word. */
    if (UNLIKELY(doorbell_state(load_acquire32(&self->doorbell)) != AWAKE)) {
        uint64_t bits;
        do
            bits = load_relaxed(watch->sleepers);
        while (!compare_swap(watch->sleepers, bits, bits | UINT64_C(1) << watch->rank % 64));
    }
    uint64_t value = load_acquire(watch->word);
    return value >= watch->least && value <= watch->most;
}

/* The caller has made a fence since it wrote the word. */
static void wake_sleepers(const struct board *board, atomic64 *sleepers)
{
    if (LIKELY(!load_relaxed(sleepers)))
        return;
    uint64_t bits = exchange(sleepers, 0);
    for (int rank = 0; rank < board->context->size; rank++)
        if (bits >> rank % 64 & 1)
            wake_after_fence(process_at(board->context->processes[rank]));
}

void note_wake(const struct board *board, struct note *note)
{
    full_fence();
    wake_sleepers(board, &note->sleepers);
}

void note_await(const struct board *board, struct note *note, uint64_t round)
{
    uint64_t stamp = board_stamp(board, round);
    if (load_acquire(&note->stamp) != stamp)
        wait_until(watch_is_over, &(struct watch){&note->stamp, stamp, stamp, &note->sleepers,
                                                  board->context->rank});
}

static void settle(struct board *board, uint64_t round)
{
    for (; board->lent_count && board->settled < round; board->settled++) {
        struct lent_cell *lent = &board->seat->lent[board->settled % RING_ROUNDS];
        if (lent->cell && --board->lent_count == 0)
            list_remove(&board->lending);
        lent_bytes -= lent_size(lent);
        take_back(lent);
    }
    board->settled = MAX(board->settled, round);
}

void board_all_arrived(struct board *board)
{
    settle(board, board->round);
}

/* Waits until all members have ended `needed` rounds, and settles as many as they have. */
static void ask_members(struct board *board, uint64_t needed)
{
    uint64_t slowest = UINT64_MAX;
    for (int rank = 0; rank < board->context->size; rank++) {
        struct seat *seat = &board->shared->seats[rank];
        if (load_acquire(&seat->rounds_ended) < needed)
            wait_until(watch_is_over, &(struct watch){&seat->rounds_ended, needed, UINT64_MAX,
                                                      &seat->sleepers, board->context->rank});
        uint64_t ended = load_acquire(&seat->rounds_ended);
        slowest = MIN(slowest, ended);
    }
    store_release(&board->shared->settled, slowest + 1);
    settle(board, slowest + 1);
}

void board_make_room(struct board *board, int rounds)
{
    uint64_t end = board->round + rounds;
    if (LIKELY(end <= board->settled + RING_ROUNDS))
        return;
    settle(board, load_acquire(&board->shared->settled));
    /* Wait for half the ring, so as not to ask again in the very next round. */
    if (end > board->settled + RING_ROUNDS)
        ask_members(board, end - MOST_ROUNDS_AT_ONCE - 1);
}

void board_limit_lead(struct board *board)
{
    if (UNLIKELY(lent_bytes > MAX(unmatched_budget, LENT_WITHOUT_ASKING)))
        ask_members(board, board->round - 1);
}

void board_end_rounds(struct board *board, int rounds)
{
    board->round += rounds;
    fetch_add(&board->seat->rounds_ended, rounds);
    wake_sleepers(board, &board->seat->sleepers);
    take_turns();
}

shared_offset board_take_cell(size_t bytes)
{
    shared_offset cell = cell_take(bytes);
    if (!cell)
        die("%s", shared_shortage());
    return cell;
}

/* The oldest board first. One whose readers are behind goes to the back, until the next poll. */
static bool take_back_idle_cells(void)
{
    while (lent_bytes > LENT_WITHOUT_ASKING) {
        struct board *board = CONTAINER_OF(lending_boards.next, struct board, lending);
        ask_members(board, 0);
        if (board->lent_count) {
            list_remove(&board->lending);
            list_append(&lending_boards, &board->lending);
            return false;
        }
    }
    pending_work -= is_asking;
    is_asking = false;
    return false;
}

void board_lend(struct board *board, uint64_t round, shared_offset cell, size_t bytes)
{
    board->seat->lent[round % RING_ROUNDS] = (struct lent_cell){cell, bytes};
    if (board->lent_count++ == 0)
        list_append(&lending_boards, &board->lending);
    lent_bytes += cell_class_bytes(cell_class(bytes));
    if (UNLIKELY(lent_bytes > LENT_WITHOUT_ASKING) && !is_asking) {
        static struct progress_hook hook = {.advance = take_back_idle_cells};
        is_asking = true;
        pending_work++;
        progress_add(&hook);
    }
}

char *note_prepare(struct board *board, struct note *note, size_t bytes)
{
    if (bytes <= NOTE_BYTES) {
        note->cell = 0;
        return note->payload;
    }
    note->cell = board_take_cell(bytes);
    board_lend(board, board->round, note->cell, bytes);
    return cell_at(note->cell)->payload;
}
