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

/* For mpiexec. These two return false with errno set. */
bool lifeline_offer(void);
bool lifeline_tie_group(pid_t group, int ends[2]); /* closing either end kills the group */

/* For a rank that is not mpiexec's own child, and so may be outside the group. */
void lifeline_tie_self(void);

#endif
