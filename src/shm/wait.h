/* Waiting. wait_until runs the progress engine, spins if every rank has a core, then yields, and
 * then sleeps until somebody calls wake(). So whoever makes another process's condition true must
 * wake that process.
 *
 * Any wait that depends on what another rank's program does must be wait_until: deadlock is proved
 * from the fact that all such waits fall asleep here. wait_briefly and spin_lock are for a process
 * that is in the middle of a step, which it will finish whatever its program does.
 */
#ifndef CHALK_SHM_WAIT_H
#define CHALK_SHM_WAIT_H

#include "src/base/call.h"
#include "src/base/threads.h"
#include "src/shm/doorbell.h"
#include "src/shm/idle.h"
#include "src/shm/progress.h"

/* Never called again once it has returned true, so it may take what it waits for (a lock, say).
 * It must not wait. Under MPI_THREAD_MULTIPLE, another thread may be the one that calls it. */
typedef bool wait_condition(void *argument);

/* What a wait is for, and so what its condition's argument is. Reports describe it from these. */
enum wait_kind {
    WAIT_TRANSFER,     /* a struct transfer */
    WAIT_PROBE,        /* the struct envelope that a message must match */
    WAIT_ALL_REQUESTS, /* a struct request_set */
    WAIT_ANY_REQUEST,  /* the same */
    WAIT_ROUND,        /* the struct schedule of a blocking collective */
    WAIT_WINDOW,       /* a struct window_wait */
    WAIT_FINALIZE,     /* for the other ranks to reach MPI_Finalize */
    WAIT_OTHER,        /* a step of the current call, which describes it: a collective, say */
};

void wait_until(enum wait_kind kind, wait_condition *is_over, void *argument);

/* The same for calls that must not block, such as MPI_Test. A rank that keeps polling in vain lets
 * the others run. */
bool poll_for(enum wait_kind kind, wait_condition *is_over, void *argument);

/* The same, past any gate. */
bool poll_now(wait_condition *is_over, void *argument);

/* One round of poll_for, with nothing to look for. */
void poll_once(void);

/* The condition that does not come true. */
bool never(void *unused);

/* The threads that are in wait_until. */
struct waiter {
    struct link link;
    enum wait_kind kind;
    wait_condition *is_over;
    void *argument;
    const struct call *call;
    bool over;

    /* Under MPI_THREAD_MULTIPLE; see waiters.c. */
    bool busy;            /* in the progress engine, which may let go of the lock for long work */
    struct waiter *outer; /* the same thread's, if this one is in a callback of that */
    atomic32 is_parked;   /* its futex */
    struct link parked;
};

extern struct link waiters;

/* Under MPI_THREAD_MULTIPLE: what this thread has done may have ended another thread's wait. */
void wake_other_threads(void);

/* The same for a thread that has run the progress engine outside a wait. */
void note_poll(void);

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
