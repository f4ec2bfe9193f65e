/* The shared-or-exclusive lock of each rank's part of a window. tests/models/lock.pml checks it. */
#ifndef CHALK_RMA_LOCK_H
#define CHALK_RMA_LOCK_H

#include "rma/window.h"

/* The word is these two bits below a count of shared holders. */
enum {
    WANTED = 1, /* whoever unlocks must wake the waiters */
    EXCLUSIVE = 2,
    ONE_SHARER = 4
};

static inline uint64_t lock_share(enum access_state mode)
{
    return mode == ACCESS_EXCLUSIVE ? EXCLUSIVE : ONE_SHARER;
}

static inline bool lock_is_open(uint64_t word, enum access_state mode)
{
    return mode == ACCESS_EXCLUSIVE ? word <= WANTED : !(word & EXCLUSIVE);
}

COLD void lock_await(struct window *window, int target, enum access_state mode);
COLD void lock_wake_waiters(struct window *window, int target);

/* `mode` is ACCESS_SHARED or ACCESS_EXCLUSIVE. This function and the next each update the word,
 * which is a full fence. So all that one holder did comes before all that the next one does. */
static inline void lock_acquire(struct window *window, int target, enum access_state mode)
{
    struct lock *lock = &part_of(window, target)->lock;
    uint64_t seen = load_relaxed(&lock->word);
    if (UNLIKELY(!lock_is_open(seen, mode) || load_relaxed(&lock->starving_since) ||
                 !compare_swap(&lock->word, seen, seen + lock_share(mode))))
        lock_await(window, target, mode);
}

static inline void lock_release(struct window *window, int target, enum access_state mode)
{
    if (UNLIKELY(fetch_add(&part_of(window, target)->lock.word, -lock_share(mode)) & WANTED))
        lock_wake_waiters(window, target);
}

#endif
