/* A rank that repeats a lock or an atomic access in vain is taken to spin (streak.h). So the search
 * does not put a second such try before the update that the rank waits for.
 *
 * Where that leaves an order out, one run holds the update back for as long as it can. If the loop
 * then gives up, its site is *bounded*, and the search starts again with each try there counted.
 */
#ifndef CHALK_SCHEDULE_SPIN_LOOPS_H
#define CHALK_SCHEDULE_SPIN_LOOPS_H

#include "instruments/schedule/streak.h"

void spin_loops_start(void);

/* After a try that has changed nothing. */
void spin_note_try(uint64_t key, uint32_t step);

/* Before a get. Like a flush or a sync, it is no step, but a loop of them must let others go on. */
void spin_note_get(uint64_t key);

/* As the streak ends, with nothing found. */
void spin_loop_gives_up(void);

#endif
