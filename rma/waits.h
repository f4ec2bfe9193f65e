/* Everything that a rank can wait for on a window, in one form that deadlock reports can read. */
#ifndef CHALK_RMA_WAITS_H
#define CHALK_RMA_WAITS_H

#include "rma/window.h"

struct window_wait {
    struct window *window;
    enum {
        FOR_BARRIER,     /* for all ranks to reach the same fence, or the same free */
        FOR_POST,        /* for `target` to call MPI_Win_post */
        FOR_COMPLETIONS, /* for the ranks of our post to call MPI_Win_complete */
        FOR_LOCK,        /* for the holders of the lock of `target` */
    } kind;
    enum barrier_kind barrier;
    int target;
};

/* The condition for wait_until and poll_for. Its argument is a `struct window_wait`. A wait for a
 * lock has a condition of its own, in lock.c. */
bool window_wait_is_over(void *wait);

/* Whether the wait cannot end before this rank of the window acts. `*site` is then the call by
 * which that rank took the lock, or 0 if there is no lock or the call is not known. */
bool window_wait_needs(const struct window_wait *wait, int rank, call_site *site);

#endif
