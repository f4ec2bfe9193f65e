/* A process's inbox: a ring of cache lines that many write and its owner alone reads.
 *
 * A writer claims a ticket, fills that ticket's slot, and writes the slot's flag last. The owner
 * polls the flag of the next slot: one line, whatever the size of the job.
 */
#ifndef CHALK_SHM_INBOX_H
#define CHALK_SHM_INBOX_H

#include "src/base/atomic.h"
#include "src/base/support.h"

#define INBOX_SLOTS 256
#define SLOT_BYTES 60
#define SLOTS_PREFETCHED 8

/* The owner hands slots back this many at a time. Otherwise a writer that waits for room would take
 * the line with the count from it after every slot. */
#define SLOTS_PER_RELEASE 32

/* Processors fetch lines in pairs, so words with different writers stay two lines apart. */
#define OWN_LINES _Alignas(2 * CACHE_LINE)

struct slot {
    _Alignas(CACHE_LINE) char contents[SLOT_BYTES];
    atomic32 ready; /* its ticket + 1, so the owner never has to clear it */
};

struct inbox {
    OWN_LINES atomic64 claimed; /* tickets handed out */
    atomic64 known_limit;       /* saves writers from reading the owner's line for each ticket */
    OWN_LINES atomic64 released;
    OWN_LINES uint64_t consumed; /* only the owner looks at this */
    OWN_LINES struct slot slots[INBOX_SLOTS];
};

static inline bool inbox_has_room_for(struct inbox *inbox, uint64_t ticket)
{
    if (LIKELY(ticket < load_acquire(&inbox->known_limit)))
        return true;
    /* Pairs with inbox_consume: the owner has finished reading a slot before we write it. */
    uint64_t limit = load_acquire(&inbox->released) + INBOX_SLOTS;
    if (ticket >= limit)
        return false;
    store_release(&inbox->known_limit, limit);
    return true;
}

static inline bool inbox_has_room(struct inbox *inbox)
{
    return inbox_has_room_for(inbox, load_relaxed(&inbox->claimed));
}

/* Null if the inbox is full. Otherwise fill the slot and publish it without waiting for anything.
 * The claim is a full fence, which orders it before the writer's look at the doorbell. */
static inline struct slot *inbox_claim(struct inbox *inbox, uint64_t *ticket)
{
    do {
        *ticket = load_relaxed(&inbox->claimed);
        if (UNLIKELY(!inbox_has_room_for(inbox, *ticket)))
            return NULL;
    } while (UNLIKELY(!compare_swap(&inbox->claimed, *ticket, *ticket + 1)));
    /* Or each claim of a stream would wait for the line of the slot before. */
    if (*ticket + SLOTS_PREFETCHED < load_relaxed(&inbox->known_limit))
        prefetch_for_writing(&inbox->slots[(*ticket + SLOTS_PREFETCHED) % INBOX_SLOTS]);
    return &inbox->slots[*ticket % INBOX_SLOTS];
}

static inline void inbox_publish(struct slot *slot, uint64_t ticket)
{
    store_release32(&slot->ready, (uint32_t)ticket + 1);
}

/* The slot so many behind the oldest, if it is ready. Pairs with inbox_publish. */
static inline struct slot *inbox_peek_at(struct inbox *inbox, int place)
{
    uint64_t ticket = inbox->consumed + place;
    struct slot *slot = &inbox->slots[ticket % INBOX_SLOTS];
    return load_acquire32(&slot->ready) == (uint32_t)ticket + 1 ? slot : NULL;
}

static inline struct slot *inbox_peek(struct inbox *inbox)
{
    return inbox_peek_at(inbox, 0);
}

/* Returns how many slots have been consumed in all. */
static inline uint64_t inbox_consume(struct inbox *inbox)
{
    if (++inbox->consumed % SLOTS_PER_RELEASE == 0)
        store_release(&inbox->released, inbox->consumed);
    return inbox->consumed;
}

/* False also while a slot is claimed and not yet published: its writer may not ring. */
static inline bool inbox_is_empty(const struct inbox *inbox)
{
    return load_relaxed(&inbox->claimed) == inbox->consumed;
}

#endif
