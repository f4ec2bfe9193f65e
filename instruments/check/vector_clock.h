/* Vector clocks, which say what happened before what.
 *
 * A process's own time goes up by one as each MPI call ends. Its clock also has, for every other
 * process, the latest time of which it has had news. Whatever carries news, such as a message or a
 * lock, has a clock too: one side *releases* into it, and the other *acquires* from it.
 *
 * The clocks run from the job's first window on, since only the checks of windows read them.
 */
#ifndef CHALK_CHECK_VECTOR_CLOCK_H
#define CHALK_CHECK_VECTOR_CLOCK_H

#include "src/shm/job.h"

/* What a later process does counts as known to everybody. */
#define MOST_CLOCKED 256

/* In shared memory, of vector_clock_bytes. A zeroed one has no news. */
struct vector_clock {
    atomic64 lock;
    uint64_t times[];
};

size_t vector_clock_bytes(void);

void vector_clocks_start(void);
bool vector_clocks_are_running(void);

uint64_t own_time(void);
uint64_t time_known_of(int process);

/* What is acquired counts only from the end of the call, unless it is at once. */
void vector_clock_release(struct vector_clock *clock);
void vector_clock_acquire(struct vector_clock *clock);
void vector_clock_acquire_at_once(struct vector_clock *clock);

/* For news that comes in a way which has no clock. The first covers all that others did before
 * their latest calls. The second covers what they have done since too, and counts at once. */
void vector_clock_acquire_everything(void);
void vector_clock_acquire_the_present(void);

/* As a call begins, and as it ends. */
void vector_clock_publish(void);
void vector_clock_tick(void);

#endif
