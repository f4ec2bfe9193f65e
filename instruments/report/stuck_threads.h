/* Proves that no other thread of this process can end a wait in MPI.
 *
 * A thread is stuck if it waits on a futex, with no time-out, that only this process can wake: as
 * mutexes, condition variables, semaphores and pthread_join do. If all threads are stuck at one
 * moment, and no signal handler may post a semaphore, they stay so. All else leaves doubt.
 */
#ifndef CHALK_REPORT_STUCK_THREADS_H
#define CHALK_REPORT_STUCK_THREADS_H

#include "instruments/report/thread_census.h"

/* For a progress hook's may_sleep. It may let go of the library's lock, so the answer holds only if
 * the doorbell has not rung since. */
bool other_threads_are_stuck(void);

/* The same, but for Python's daemon threads. False in other languages. */
bool only_daemons_may_wake(void);

/* What a language's runtime knows about its threads, and the kernel does not. Any part may be 0. */
struct runtime_threads {
    /* Its threads that never run the program's code, by the name that the kernel shows. */
    bool (*is_internal)(const char *name);

    /* The number of threads whose wait has a time-out that runs none of the program's code; or -1
     * if the runtime itself may yet wake a thread. It must not call MPI. */
    int (*count_idle)(int waiting_in_mpi);

    /* Signals that its threads send only to each other. */
    uint64_t inner_signals;

    /* Signals that it handles in every program, only to stop it. */
    uint64_t stop_signals;
};

/* For a language's binding, before MPI starts. */
EXPORT void chalk_describe_runtime(const struct runtime_threads *threads);

#endif
