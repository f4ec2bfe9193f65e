/* Has the kernel kill the ranks when mpiexec dies, even of SIGKILL, with no process to watch for
 * it.
 *
 * An end of a pipe can send a signal of our choice when the other end closes, and mpiexec's files
 * close when it dies. gVisor and older kernels send it whenever anyone who has opened the pipe
 * closes it. So each lifeline is a pipe of its own: mpiexec holds both ends, and nobody opens it.
 */
#ifndef CHALK_MPIEXEC_LAUNCH_LIFELINE_H
#define CHALK_MPIEXEC_LAUNCH_LIFELINE_H

#include <stdbool.h>
#include <sys/types.h>

struct lifeline {
    bool open;
    int ends[2];
    pid_t victim; /* a process, or minus a process group; 0 until it is armed */
};

/* The first two return false with errno set. Arming may be done after vfork. */
bool lifeline_open(struct lifeline *line);
bool lifeline_arm(struct lifeline *line, pid_t victim);
void lifeline_close_if_needless(struct lifeline *line);

#endif
