/* An area's life, its flow control, and waiting on it. */
#include "src/coll/area.h"

#include "src/p2p/transfer.h"

#include <stdlib.h>

/* An area takes its cells back in its next rounds, which may never come. So past this many bytes,
 * progress asks the members how far they are. */
#define LENT_WITHOUT_ASKING (2 * RING_ROUNDS * LARGEST_CELL)

unsigned areas_joined;

static struct link lending_areas = EMPTY_LIST(lending_areas);
static size_t lent_bytes;
static bool is_asking;

static size_t area_bytes(int size)
{
    /* From a page up, a block is aligned as OWN_LINES needs. */
    return sizeof(struct shared_area) + (size_t)size * sizeof(struct member);
}

shared_offset area_create(int size)
{
    shared_offset offset = shared_allocate(area_bytes(size));
    if (offset)
        ((struct shared_area *)shared_at(offset))->crowded = job_is_crowded();
    return offset;
}

struct area *area_join(shared_offset offset, const struct context *context)
{
    struct shared_area *shared = shared_at(offset);
    /* Round 0 is never used, so that no stamp is 0. */
    struct area area = {shared,      &shared->members[context->rank], context, offset, .round = 1,
                        .settled = 1};
    areas_joined++;
    return duplicate(&area, 1, sizeof area);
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

void area_leave(struct area *area)
{
    int size = area->context->size;
    for (int i = 0; area->lent_count && i < RING_ROUNDS; i++)
        lent_bytes -= lent_size(&area->member->lent[i]);
    if (area->lent_count)
        list_remove(&area->lending);
    if (fetch_add(&area->shared->members_gone, 1) + 1 == (uint64_t)size) {
        for (int rank = 0; rank < size; rank++)
            for (int i = 0; i < RING_ROUNDS; i++)
                take_back(&area->shared->members[rank].lent[i]);
        shared_free(area->offset, area_bytes(size));
    }
    areas_joined--;
    free(area);
}

/* A wait for a word to reach a value from `least` to `most`. */
struct word_wait {
    const atomic64 *word;
    uint64_t least, most;
    atomic64 *sleepers;
    int rank;
};

static bool word_is_reached(void *argument)
{
    const struct word_wait *wait = argument;
    /* On the last look before sleeping, ask to be woken. The update is the fence that pairs with
     * the writer's: either it sees our bit, or we see its word. */
    if (UNLIKELY(doorbell_state(load_acquire32(&self->doorbell)) != AWAKE)) {
        uint64_t bits;
        do
            bits = load_relaxed(wait->sleepers);
        while (!compare_swap(wait->sleepers, bits, bits | UINT64_C(1) << wait->rank % 64));
    }
    uint64_t value = load_acquire(wait->word);
    return value >= wait->least && value <= wait->most;
}

/* The caller has made a fence since it wrote the word. */
static void wake_sleepers(const struct area *area, atomic64 *sleepers)
{
    if (LIKELY(!load_relaxed(sleepers)))
        return;
    uint64_t bits = exchange(sleepers, 0);
    for (int rank = 0; rank < area->context->size; rank++)
        if (bits >> rank % 64 & 1)
            wake_after_fence(process_at(area->context->processes[rank]));
}

void mailbox_wake(const struct area *area, struct mailbox *mailbox)
{
    full_fence();
    wake_sleepers(area, &mailbox->sleepers);
}

void mailbox_await(const struct area *area, struct mailbox *mailbox, uint64_t round)
{
    uint64_t stamp = area_stamp(area, round);
    if (load_acquire(&mailbox->stamp) != stamp)
        wait_until(WAIT_OTHER, word_is_reached,
                   &(struct word_wait){&mailbox->stamp, stamp, stamp, &mailbox->sleepers,
                                       area->context->rank});
}

static void settle(struct area *area, uint64_t round)
{
    for (; area->lent_count && area->settled < round; area->settled++) {
        struct lent_cell *lent = &area->member->lent[area->settled % RING_ROUNDS];
        if (lent->cell && --area->lent_count == 0)
            list_remove(&area->lending);
        lent_bytes -= lent_size(lent);
        take_back(lent);
    }
    area->settled = MAX(area->settled, round);
}

void area_all_arrived(struct area *area)
{
    settle(area, area->round);
}

/* Waits until all members have ended `needed` rounds, and settles as many as they have. */
static void ask_members(struct area *area, uint64_t needed)
{
    uint64_t slowest = UINT64_MAX;
    for (int rank = 0; rank < area->context->size; rank++) {
        struct member *member = &area->shared->members[rank];
        if (load_acquire(&member->rounds_ended) < needed)
            wait_until(WAIT_OTHER, word_is_reached,
                       &(struct word_wait){&member->rounds_ended, needed, UINT64_MAX,
                                           &member->sleepers, area->context->rank});
        uint64_t ended = load_acquire(&member->rounds_ended);
        slowest = MIN(slowest, ended);
    }
    store_release(&area->shared->settled, slowest + 1);
    settle(area, slowest + 1);
}

void area_make_room(struct area *area, int rounds)
{
    uint64_t end = area->round + rounds;
    if (LIKELY(end <= area->settled + RING_ROUNDS))
        return;
    settle(area, load_acquire(&area->shared->settled));
    /* Wait for half the ring, so as not to ask again in the very next round. */
    if (end > area->settled + RING_ROUNDS)
        ask_members(area, end - MOST_ROUNDS_AT_ONCE - 1);
}

void area_limit_lead(struct area *area)
{
    if (UNLIKELY(lent_bytes > MAX(unexpected_budget, LENT_WITHOUT_ASKING)))
        ask_members(area, area->round - 1);
}

void area_end_rounds(struct area *area, int rounds)
{
    area->round += rounds;
    fetch_add(&area->member->rounds_ended, rounds);
    wake_sleepers(area, &area->member->sleepers);
    take_turns();
}

shared_offset area_take_cell(size_t bytes)
{
    shared_offset cell = cell_take(bytes);
    if (!cell)
        die("%s", shared_shortage());
    return cell;
}

/* The oldest area first. One whose readers are behind goes to the back, until the next poll. */
static bool take_back_idle_cells(void)
{
    while (lent_bytes > LENT_WITHOUT_ASKING) {
        struct area *area = CONTAINER_OF(lending_areas.next, struct area, lending);
        ask_members(area, 0);
        if (area->lent_count) {
            list_remove(&area->lending);
            list_append(&lending_areas, &area->lending);
            return false;
        }
    }
    pending_work -= is_asking;
    is_asking = false;
    return false;
}

void area_lend(struct area *area, uint64_t round, shared_offset cell, size_t bytes)
{
    area->member->lent[round % RING_ROUNDS] = (struct lent_cell){cell, bytes};
    if (area->lent_count++ == 0)
        list_append(&lending_areas, &area->lending);
    lent_bytes += cell_class_bytes(cell_class(bytes));
    if (UNLIKELY(lent_bytes > LENT_WITHOUT_ASKING) && !is_asking) {
        static struct progress_hook hook = {.advance = take_back_idle_cells};
        is_asking = true;
        pending_work++;
        progress_add(&hook);
    }
}

char *mailbox_prepare(struct area *area, struct mailbox *mailbox, size_t bytes)
{
    if (bytes <= MAILBOX_BYTES) {
        mailbox->cell = 0;
        return mailbox->payload;
    }
    mailbox->cell = area_take_cell(bytes);
    area_lend(area, area->round, mailbox->cell, bytes);
    return cell_at(mailbox->cell)->payload;
}
