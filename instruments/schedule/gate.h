/* The gate (src/base/seam.h) of --seed, --check and --simulate.
 *
 * MPI leaves open which sender a wildcard receive or probe matches, which request MPI_Waitany
 * returns, and whether a poll or a cancellation succeeds. A rank with such a choice waits for its
 * turn (turns.h), by when all candidates have come. --seed then picks at random. --check holds only
 * nonblocking wildcard receives, and picks the unlucky sender. --simulate keeps a message from
 * being a candidate until it has arrived, and picks the earliest, in a turn of its own kind
 * (instruments/simulation/waits.h).
 */
#ifndef CHALK_SCHEDULE_GATE_H
#define CHALK_SCHEDULE_GATE_H

/* Once. Sets `gate` if any of the three is on; the other functions are only for that case. */
void gate_start(void);

/* Each time that MPI is opened, and when its last user has closed it. */
void gate_open(void);
void gate_close(void);

/* Until the next gate_open, no choice is held back. */
void gate_stop_choosing(void);

#endif
