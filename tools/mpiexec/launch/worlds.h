/* The places of ended worlds, which new ones take.
 *
 * A program may spawn without end, so the job's limit and its memory must follow the processes that
 * are alive. But a report may name a process that has ended, as the sender of a message, say. So
 * the latest few are remembered, and only older ones give up their places.
 */
#ifndef CHALK_MPIEXEC_LAUNCH_WORLDS_H
#define CHALK_MPIEXEC_LAUNCH_WORLDS_H

#include "src/shm/job.h"

/* The first of `size` vacant places in a row, or -1. */
int worlds_find_places(int size);

/* Once all of a world's processes have ended. */
void worlds_note_end(struct world *world);

#endif
