/* Has the kernel kill the ranks when mpiexec dies, even of SIGKILL, with no process to watch for
 * it.
 *
 * A pipe can send a signal of our choice when its other end closes, and mpiexec's ends close when
 * it dies.
 */
#ifndef CHALK_SHM_LIFELINE_H
#define CHALK_SHM_LIFELINE_H

#include <stdbool.h>
#include <sys/types.h>

/* For mpiexec. Returns false with errno set. */
bool lifeline_offer(void);

/* For the founder of a group, before it can start anything. Closing either end kills the group. */
void lifeline_tie_group(const int ends[2]);

/* For a rank that is not mpiexec's own child, and so may be outside the group. */
void lifeline_tie_self(void);

/* True also if its parent has not collected it. */
bool process_has_ended(pid_t pid);

#endif
