/* This process's simulated clock. It runs while the program computes or sleeps. In an MPI call it
 * stands still, and only jumps to the time of what the call waits for. */
#ifndef CHALK_SIMULATION_CLOCK_H
#define CHALK_SIMULATION_CLOCK_H

#include "instruments/simulation/agenda.h"

/* As of the last lap. Any thread may ask. What is computed includes what is slept. */
struct instant clock_now(void);
uint64_t clock_computed_ns(void);
uint64_t clock_slept_ns(void);

static inline uint64_t clock_ns(void)
{
    return clock_now().ns;
}

/* For a thread that waits: adds what the others have computed, and tells whether they still do. The
 * clock must then not jump, or the rest of their work would come on top of the wait. */
bool clock_runs_in_other_threads(void);
#define OTHER_THREADS_NAP_NS 200000

/* Neither sets the clock back. The second is for the cost of a transfer. */
void clock_jump(struct instant time);
void clock_delay(uint64_t ns);

/* For a thread that leaves the program's code for Chalk's, and that goes back. They nest. With
 * `is_programs`, the time in between counts as the program's all the same. */
void clock_pause(call_site site);
void clock_resume(call_site site, bool is_programs);

/* Whether this thread has ever been in MPI, and whether it is now. */
bool clock_is_this_threads(void);
bool clock_is_paused(void);

/* For a thread of the first kind: the time right now. */
uint64_t clock_read(void);

/* Around a sleep of such a thread, of which `slept_ns` were spent. */
uint64_t clock_begin_sleep(uint64_t length_ns);
void clock_end_sleep(uint64_t began_ns, uint64_t slept_ns);

/* Tells the agenda the time, for a process that is about to sleep in MPI. */
void clock_publish(void);

/* For the timekeeper: a time that the clock has surely reached. 0 while it does not run. */
uint64_t clock_peek(void);
bool clock_is_in_sleep(void);

/* The process takes part in the agenda from the one to the other. Its clock goes on. */
void clock_join(void);
void clock_leave(void);
bool clock_has_joined(void);

#endif
