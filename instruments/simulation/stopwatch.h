/* Measures the processor time that the program uses, apart from what Chalk itself does.
 *
 * A thread that calls MPI takes a *lap* on each way in and out. The time of all other threads is
 * added as it turns up, since a rank has one core.
 */
#ifndef CHALK_SIMULATION_STOPWATCH_H
#define CHALK_SIMULATION_STOPWATCH_H

#include "src/base/support.h"

#include <pthread.h>

/* `timekeeper` is the thread whose time is not the program's. */
void stopwatch_start(pthread_t timekeeper);

/* The program's time since the last lap. This thread's own counts only if `is_programs`. */
uint64_t stopwatch_lap(bool is_programs);

/* This thread may have been off its core since its last lap. */
void stopwatch_doubt(void);

/* For the timekeeper: the process's time that no lap has seen yet. */
uint64_t stopwatch_peek(void);

/* That of all threads but the timekeeper, since the process began. */
uint64_t stopwatch_process_ns(void);

/* All that threads have computed beside the one that took a lap. */
uint64_t stopwatch_others_ns(void);

#endif
