/* An area's life, its flow control, and pausing on it. */
#include "src/coll/area.h"

#include "src/coll/algorithms.h"

#include <stdlib.h>

/* An area reclaims its cells in its next rounds, which may never come. So past this many bytes,
 * progress asks the members how far they are. */
#define RETIRED_WITHOUT_ASKING (2 * RING_ROUNDS * LARGE_CELL)

static struct link areas_with_retired = EMPTY_LIST(areas_with_retired);
static size_t retired_bytes;
static bool is_asking;

static size_t area_bytes(int size)
{
    /* From a page up, a block is aligned as OWN_LINES needs. */
    return sizeof(struct shared_area) + (size_t)size * sizeof(struct member) +
           RING_ROUNDS * (size_t)(size + 1) * sizeof(struct mailbox);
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
    struct area area = {shared,
                        &shared->members[context->rank],
                        (struct mailbox *)&shared->members[context->size],
                        context,
                        offset,
                        .round = 1,
                        .oldest_round = 1,
                        .chain_first = 1};
    return duplicate(&area, 1, sizeof area);
}

static size_t retired_size(const struct retired_cell *retired)
{
    return retired->cell ? cell_class_bytes(cell_class(retired->bytes)) : 0;
}

static void reclaim(struct retired_cell *retired)
{
    if (retired->cell)
        cell_give_back(retired->cell, retired->bytes);
    retired->cell = 0;
}

void area_leave(struct area *area)
{
    int size = area->context->size;
    for (int i = 0; area->retired_count && i < RING_ROUNDS; i++)
        retired_bytes -= retired_size(&area->member->retired[i]);
    if (area->retired_count)
        list_remove(&area->link);
    ASSERT(list_is_empty(&areas_with_retired) == (retired_bytes == 0));
    /* The update puts each member's last use of the area before the last one frees it. */
    if (fetch_add(&area->shared->members_gone, 1) + 1 == (uint64_t)size) {
        for (int rank = 0; rank < size; rank++)
            for (int i = 0; i < RING_ROUNDS; i++)
                reclaim(&area->shared->members[rank].retired[i]);
        shared_free(area->offset, area_bytes(size));
    }
    free(area);
}

/* ---- Pausing and waking ---- */

bool area_can_go_on(void *argument)
{
    const struct area *area = argument;
    /* On the last look before sleeping, ask to be woken. The compare-and-swap puts our bit before
     * our load of the word. It pairs with the fence before each wake_sleepers: either the writer
     * sees our bit, or we see its word. */
    if (UNLIKELY(doorbell_state(load_acquire32(&self->doorbell)) != AWAKE)) {
        int writer = area->awaited.writer;
        atomic64 *sleepers =
            writer == RESULTS ? &area->shared->sleepers : &area->shared->members[writer].sleepers;
        uint64_t bits;
        do
            bits = load_relaxed(sleepers);
        while (!compare_swap(sleepers, bits, bits | UINT64_C(1) << area->context->rank % 64));
    }
    uint64_t value = load_acquire(area->awaited.word);
    return value >= area->awaited.least && value <= area->awaited.most;
}

/* The caller has made a fence since it wrote the word. */
static void wake_sleepers(const struct area *area, atomic64 *sleepers)
{
    if (LIKELY(!load_relaxed(sleepers)))
        return;
    /* One update: a bit that was set between a load and a store would be lost. */
    uint64_t bits = exchange(sleepers, 0);
    for (int rank = 0; rank < area->context->size; rank++)
        if (bits >> rank % 64 & 1)
            wake_after_fence(process_at(area->context->processes[rank]));
}

/* The caller has made a fence since it stamped. */
static void wake_readers(struct area *area)
{
    wake_sleepers(area, &area->member->sleepers);
    if (area->has_new_results)
        wake_sleepers(area, &area->shared->sleepers);
    area->has_new_results = false;
}

static bool pause_for(struct area *area, int writer, const atomic64 *word, uint64_t least,
                      uint64_t most)
{
    area->awaited.word = word;
    area->awaited.least = least;
    area->awaited.most = most;
    area->awaited.writer = writer;
    expect_rank(area->context, writer);
    full_fence(); /* between our stamp and the look at the bits; pairs with area_can_go_on */
    wake_readers(area);
    return false;
}

bool area_pause_for_ever(struct area *area)
{
    return pause_for(area, RESULTS, &area->member->rounds_ended, 1, 0);
}

/* ---- Flow control ---- */

static void reclaim_before(struct area *area, uint64_t round)
{
    for (; area->retired_count && area->oldest_round < round; area->oldest_round++) {
        struct retired_cell *retired = &area->member->retired[area->oldest_round % RING_ROUNDS];
        if (retired->cell && --area->retired_count == 0)
            list_remove(&area->link);
        retired_bytes -= retired_size(retired);
        reclaim(retired);
    }
    area->oldest_round = MAX(area->oldest_round, round);
}

void area_all_arrived(struct area *area)
{
    reclaim_before(area, area->round);
}

/* Once all members have ended `needed` rounds, reclaims the cells of all that they have ended. */
static bool ask_members(struct area *area, uint64_t needed)
{
    ASSERT(needed < area->round); /* or this member would wait for itself */
    uint64_t slowest = UINT64_MAX;
    for (int rank = 0; rank < area->context->size; rank++) {
        const atomic64 *rounds_ended = &area->shared->members[rank].rounds_ended;
        uint64_t ended = load_acquire(rounds_ended);
        if (ended < needed)
            return pause_for(area, rank, rounds_ended, needed, UINT64_MAX);
        slowest = MIN(slowest, ended);
    }
    ASSERT(slowest < area->round); /* so the cells of the rounds under way stay */
    /* Passes on what those acquires have shown. Pairs with the acquire in area_has_room. */
    store_release(&area->shared->oldest_round, slowest + 1);
    reclaim_before(area, slowest + 1);
    return true;
}

bool area_has_room(struct area *area, int rounds)
{
    uint64_t end = area->round + rounds;
    if (LIKELY(end <= area->oldest_round + RING_ROUNDS))
        return true;
    reclaim_before(area, load_acquire(&area->shared->oldest_round));
    /* Ask for half the ring, so as not to ask again in the very next round. */
    return end <= area->oldest_round + RING_ROUNDS ||
           ask_members(area, end - MOST_ROUNDS_AT_ONCE - 1);
}

bool area_has_room_in_chain(struct area *area)
{
    if (area->round > area->chain_last + 1)
        area->chain_first = area->round;
    area->chain_last = area->round;
    if (area->round < area->chain_first + RING_ROUNDS)
        return area_has_room(area, 1);
    /* Only the next rank has read what this round's mailbox holds. */
    int next = area->context->rank + 1;
    const atomic64 *rounds_ended = &area->shared->members[next].rounds_ended;
    if (area->round > area->ended_by_next + RING_ROUNDS)
        area->ended_by_next = load_acquire(rounds_ended);
    return area->round <= area->ended_by_next + RING_ROUNDS ||
           pause_for(area, next, rounds_ended, area->round - MOST_ROUNDS_AT_ONCE, UINT64_MAX);
}

bool area_end_operation(struct area *area)
{
    wake_readers(area);
    return LIKELY(retired_bytes <= MAX(unexpected_budget, RETIRED_WITHOUT_ASKING)) ||
           !area->retired_count || ask_members(area, area->round - 1);
}

void area_end_rounds(struct area *area, int rounds)
{
    area->round += rounds;
    area->stamps_seen = 0;
    /* Puts our reads of these rounds, and our clearing of their tree nodes, before their reuse.
     * Pairs with the acquires in ask_members. It is also the fence that wake_sleepers needs. */
    fetch_add(&area->member->rounds_ended, rounds);
    /* Without a core of its own, a sleeper had better find many rounds when it gets one. */
    if (!area->shared->crowded)
        wake_readers(area);
    take_turns();
}

shared_offset area_take_cell(const struct area *area, size_t bytes, int emptier)
{
    shared_offset cell = cell_take(bytes, area->context->processes[emptier]);
    if (!cell)
        die("%s", shared_shortage());
    return cell;
}

/* The oldest area first. One whose readers are behind goes to the back, until the next poll. */
static bool reclaim_idle_cells(void)
{
    while (retired_bytes > RETIRED_WITHOUT_ASKING) {
        struct area *area = CONTAINER_OF(areas_with_retired.next, struct area, link);
        ask_members(area, 0);
        if (area->retired_count) {
            list_remove(&area->link);
            list_append(&areas_with_retired, &area->link);
            return false;
        }
    }
    pending_work -= is_asking;
    is_asking = false;
    return false;
}

void area_retire_cell(struct area *area, uint64_t round, shared_offset cell, size_t bytes)
{
    ASSERT(!area->member->retired[round % RING_ROUNDS].cell); /* area_has_room has reclaimed it */
    area->member->retired[round % RING_ROUNDS] = (struct retired_cell){cell, bytes};
    if (area->retired_count++ == 0)
        list_append(&areas_with_retired, &area->link);
    retired_bytes += retired_size(&area->member->retired[round % RING_ROUNDS]);
    if (UNLIKELY(retired_bytes > RETIRED_WITHOUT_ASKING) && !is_asking) {
        static struct progress_hook hook = {.advance = reclaim_idle_cells};
        is_asking = true;
        pending_work++;
        progress_add(&hook);
    }
}

/* ---- Mailboxes ---- */

static struct mailbox *prepare(struct area *area, size_t bytes, int emptier)
{
    struct mailbox *mailbox = mailbox_of(area, area->context->rank);
    mailbox->cell = bytes > MAILBOX_BYTES ? area_take_cell(area, bytes, emptier) : 0;
    return mailbox;
}

char *mailbox_prepare(struct area *area, size_t bytes)
{
    struct mailbox *mailbox = prepare(area, bytes, area->context->rank);
    if (mailbox->cell)
        area_retire_cell(area, area->round, mailbox->cell, bytes);
    return mailbox_payload(mailbox);
}

char *mailbox_prepare_gift(struct area *area, size_t bytes)
{
    struct mailbox *mailbox = prepare(area, bytes, area->context->size - 1);
    if (mailbox->cell)
        store_relaxed(&cell_at(mailbox->cell)->progress, bytes);
    return mailbox_payload(mailbox);
}

static void stamp(struct area *area, uint64_t round, int writer, struct amounts amounts)
{
    struct mailbox *mailbox = mailbox_in(area, round, writer);
    mailbox->amounts = amounts;
    /* Puts the payload, or its cell, before the stamp. Pairs with the readers' acquires. */
    store_release(&mailbox->stamp, area_stamp(area, round));
}

void mailbox_stamp(struct area *area, struct amounts amounts)
{
    stamp(area, area->round, area->context->rank, amounts);
}

void mailbox_stamp_result(struct area *area, uint64_t round, struct amounts amounts)
{
    stamp(area, round, RESULTS, amounts);
    area->has_new_results = true;
}

bool mailbox_is_stamped(struct area *area, uint64_t round, int writer)
{
    const atomic64 *word = &mailbox_in(area, round, writer)->stamp;
    uint64_t expected = area_stamp(area, round);
    return load_acquire(word) == expected || pause_for(area, writer, word, expected, expected);
}

/* A counting barrier. Waiting for each of many stamps in turn could mean a sleep for each. */
static bool all_have_arrived(struct area *area)
{
    atomic64 *arrivals = &area->shared->arrivals;
    if (area->arrived_in != area->round) {
        area->arrived_in = area->round;
        area->arrivals_due += (uint64_t)area->context->size;
        /* The update is also the fence that wake_sleepers needs. */
        if (fetch_add(arrivals, 1) + 1 == area->arrivals_due)
            wake_sleepers(area, &area->shared->sleepers);
    }
    return load_acquire(arrivals) >= area->arrivals_due ||
           pause_for(area, RESULTS, arrivals, area->arrivals_due, UINT64_MAX);
}

bool area_has_stamps(struct area *area, int first, int end)
{
    for (int rank = first + area->stamps_seen; rank < end; rank++, area->stamps_seen++)
        if (rank != area->context->rank && !mailbox_is_stamped(area, area->round, rank))
            return false;
    if (end - first == area->context->size)
        area_all_arrived(area);
    return true;
}

bool area_has_exchanged(struct area *area)
{
    int size = area->context->size;
    return (size <= FEW_RANKS || all_have_arrived(area)) && area_has_stamps(area, 0, size);
}
