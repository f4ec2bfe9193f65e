/* The shared-or-exclusive lock of each rank's part of a window. */
#ifndef CHALK_RMA_LOCK_H
#define CHALK_RMA_LOCK_H

#include "rma/window.h"

/* `right` is RIGHT_SHARED or RIGHT_EXCLUSIVE. Both functions are full fences. */
void lock_acquire(struct window *window, int target, enum right right);
void lock_release(struct window *window, int target, enum right right);

/* The condition of a wait for a lock. It takes the lock if it can. */
struct lock_attempt;
bool lock_attempt_ends(struct lock_attempt *attempt);

#endif
