/* The shared-or-exclusive lock of each rank's part of a window. */
#ifndef CHALK_RMA_LOCK_H
#define CHALK_RMA_LOCK_H

#include "rma/window.h"

/* The word is these two bits below a count of shared holders. */
enum {
    WANTED = 1, /* whoever unlocks must wake the waiters */
    EXCLUSIVE = 2,
    ONE_SHARER = 4
};

static inline uint64_t lock_share(enum right right)
{
    return right == RIGHT_EXCLUSIVE ? EXCLUSIVE : ONE_SHARER;
}

static inline bool lock_is_open(uint64_t word, enum right right)
{
    return right == RIGHT_EXCLUSIVE ? word <= WANTED : !(word & EXCLUSIVE);
}

COLD void lock_await(struct window *window, int target, enum right right);
COLD void lock_wake_waiters(struct window *window, int target);

/* `right` is RIGHT_SHARED or RIGHT_EXCLUSIVE. This function and the next are full fences. */
static inline void lock_acquire(struct window *window, int target, enum right right)
{
    struct lock *lock = &part_of(window, target)->lock;
    uint64_t seen = load_relaxed(&lock->word);
    if (UNLIKELY(!lock_is_open(seen, right) || load_relaxed(&lock->starving_since) ||
                 !compare_swap(&lock->word, seen, seen + lock_share(right))))
        lock_await(window, target, right);
}

static inline void lock_release(struct window *window, int target, enum right right)
{
    if (UNLIKELY(fetch_add(&part_of(window, target)->lock.word, -lock_share(right)) & WANTED))
        lock_wake_waiters(window, target);
}

/* The condition of a wait for a lock. It takes the lock if it can. */
struct lock_attempt;
bool lock_attempt_ends(struct lock_attempt *attempt);

#endif
