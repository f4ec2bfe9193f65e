/* MPI_THREAD_MULTIPLE: one lock for the whole library, which programs at lower levels never take.
 *
 * A call's entry takes the lock, and waiting lets go of it, so no other code has locks of its own.
 * Anything may have changed after a wait or a callback.
 */
#ifndef CHALK_BASE_THREADS_H
#define CHALK_BASE_THREADS_H

#include "src/base/atomic.h"

#include <pthread.h>
#include <stdbool.h>

extern bool threads_multiple;

/* Whatever the level. A thread that has the lock may take it again. */
void library_lock_take(void);
bool library_lock_try(void);
void library_lock_release(void);

/* The threads that are waiting for the lock. library_lock_pass gives them a chance at it. */
extern atomic64 lock_contenders;
void library_lock_pass(void);

/* True if another thread has waited long for the lock. It gets it at the next release. */
bool a_thread_starves(void);

static inline void threads_lock(void)
{
    if (threads_multiple)
        library_lock_take();
}

static inline void threads_unlock(void)
{
    if (threads_multiple)
        library_lock_release();
}

/* Runs a user's callback without the lock: it may call MPI, or wait for a thread that does. */
#define RUN_CALLBACK(statement)                                                                    \
    do {                                                                                           \
        threads_unlock();                                                                          \
        statement;                                                                                 \
        threads_lock();                                                                            \
    } while (0)

/* Like pthread_create, for a thread of the library's: it takes none of the program's signals. */
int start_own_thread(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
