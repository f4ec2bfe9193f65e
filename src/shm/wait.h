/* Waiting. Every wait in the library is wait_until: it makes progress on everything else, spins if
 * every rank has a core, then yields, then sleeps until somebody calls wake().
 *
 * So whoever makes another process's condition true must wake that process. Never spin on another
 * process by hand: deadlock is proved from the fact that all waiting ranks fall asleep here.
 */
#ifndef CHALK_SHM_WAIT_H
#define CHALK_SHM_WAIT_H

#include "src/base/call.h"
#include "src/base/threads.h"
#include "src/shm/doorbell.h"
#include "src/shm/idle.h"

#include <semaphore.h>

/* Never called again once it has returned true, so it may take what it waits for (a lock, say).
 * It must not wait. Under MPI_THREAD_MULTIPLE, another thread may be the one that calls it. */
typedef bool wait_condition(void *argument);

void wait_until(wait_condition *is_over, void *argument);

/* The same for calls that must not block, such as MPI_Test. A rank that keeps polling in vain lets
 * the others run. */
bool poll_for(wait_condition *is_over, void *argument);

/* One round of that, with nothing to look for. */
void poll_once(void);

/* How the layers above get to work while a rank waits. Neither function may wait. */
struct progress_hook {
    bool (*advance)(void);   /* true if it got anything done; may be null */
    bool (*may_sleep)(void); /* the last look, while drowsy; may be null */
    struct progress_hook *next;
    bool added;
};

/* Adding one again does nothing. Every poll runs it, so add it only once it has work. */
void progress_add(struct progress_hook *hook);

/* The operations of this process that only progress can finish. Whoever starts one counts it. */
extern size_t pending_work;

/* Runs each hook once. True if any got something done. */
bool progress(void);

/* Goes on while there is something to do, but not for ever under a flood of messages. */
void progress_all(void);

/* Unless it is 0, no wait sleeps past this time: a message is on its way, under --network. */
extern uint64_t wait_alarm_ns;

/* While this is set, waits add the time in which they have nothing to do to this_thread.idle_time.
 * The time that a message is on its way does not count. */
extern uint64_t (*wait_clock)(void);

/* The threads that are in wait_until, for reports. */
struct waiter {
    struct link link;
    wait_condition *is_over;
    void *argument;
    const struct call *call;
    bool over;
    bool busy;     /* with long work that it found while it waited; see step_aside */
    sem_t *parked; /* while it sleeps, and another thread watches for it */
};

extern struct link waiters;

/* Under MPI_THREAD_MULTIPLE: what this thread has done may have ended another thread's wait. */
void wake_other_threads(void);

/* Lets go of the library's lock, and of the duty to watch for the other threads. The call's
 * communicator, datatypes and operator stay alive. threads_lock ends it. */
void step_aside(void);

#define LONG_WORK_BYTES 16384

/* For a copy or a reduction that touches nothing of the library's: other threads go on meanwhile,
 * unless it is over sooner than they could wake. */
#define RUN_ASIDE(bytes, statement)                                                                \
    do {                                                                                           \
        bool is_aside = UNLIKELY(threads_multiple) && (size_t)(bytes) >= LONG_WORK_BYTES;          \
        if (is_aside)                                                                              \
            step_aside();                                                                          \
        statement;                                                                                 \
        if (is_aside)                                                                              \
            threads_lock();                                                                        \
    } while (0)

/* Between the steps of long work that does need the lock. */
static inline void take_turns(void)
{
    if (UNLIKELY(threads_multiple) && a_thread_starves()) {
        step_aside();
        threads_lock();
    }
}

#endif
