/* The list of waiters, and what the wait loop does for other threads. */
#ifndef CHALK_SHM_WAITERS_H
#define CHALK_SHM_WAITERS_H

#include "src/shm/wait.h"

void waiter_join_threads(struct waiter *waiter);
void waiter_leave_threads(struct waiter *waiter);

static inline void waiter_begin(struct waiter *waiter)
{
    list_append(&waiters, &waiter->link);
    store_release32(&self->is_waiting, true);
    if (UNLIKELY(threads_multiple))
        waiter_join_threads(waiter);
}

static inline void waiter_end(struct waiter *waiter)
{
    list_remove(&waiter->link);
    store_release32(&self->is_waiting, !list_is_empty(&waiters));
    if (UNLIKELY(threads_multiple))
        waiter_leave_threads(waiter);
}

/* In place of progress(). */
bool poll_among_threads(struct waiter *waiter);

/* Ends every thread's wait whose condition holds. True if there was one. */
bool end_finished_waits(void);

/* True if enough other threads are polling, so that this one had better park. */
bool leaves_polling_to_others(const struct waiter *waiter);

/* True if this is the thread that may sleep on the doorbell. */
bool becomes_watcher(struct waiter *waiter);

/* Sleeps until the wait is over, or until this thread has to watch: a watcher only naps. */
void park(struct waiter *waiter);

#endif
