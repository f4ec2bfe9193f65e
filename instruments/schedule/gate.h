/* The gate (src/base/seam.h) of --seed, --explore, --record, --replay, --check and --simulate.
 *
 * MPI leaves open which sender a wildcard receive or probe matches, which requests MPI_Waitany and
 * MPI_Waitsome return, whether a poll or a cancellation succeeds, and who gets a lock or reaches an
 * atomic first. Each of these is a choice (choices.h):
 *
 *     --seed      takes an option at random, once all have come. It leaves windows alone.
 *     --explore   takes what mpiexec has planned for this run (steps.h).
 *     --replay    takes what a script says (script.h).
 *     --check     holds only nonblocking wildcard receives, and takes the unlucky sender.
 *     --simulate  takes the earliest in simulated time (instruments/simulation/waits.h).
 *     --record    notes what any of them, or a plain run, has taken (journal.h).
 */
#ifndef CHALK_SCHEDULE_GATE_H
#define CHALK_SCHEDULE_GATE_H

/* Once. Sets `gate` if any of those is on; the other functions are only for that case. */
void gate_start(void);

/* Each time that MPI is opened, and when its last user has closed it. */
void gate_open(void);
void gate_close(void);

/* Until the next gate_open, no choice is held back. */
void gate_stop_choosing(void);

#endif
