/* Pipes that send SIGKILL when they break. */
#include "tools/mpiexec/launch/lifeline.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

bool lifeline_open(struct lifeline *line)
{
    line->victim = 0;
    return line->open = pipe2(line->ends, O_CLOEXEC) == 0;
}

/* The owner comes last, since gVisor answers O_ASYNC with a signal if the end is ready. */
static bool arm_end(int end, pid_t victim)
{
    return fcntl(end, F_SETSIG, SIGKILL) == 0 && fcntl(end, F_SETFL, O_ASYNC) == 0 &&
           fcntl(end, F_SETOWN, victim) == 0;
}

bool lifeline_arm(struct lifeline *line, pid_t victim)
{
    /* Whichever end closes first sets off the other. */
    line->victim = victim;
    return arm_end(line->ends[0], victim) && arm_end(line->ends[1], victim);
}

void lifeline_close_if_needless(struct lifeline *line)
{
    if (!line->open || (line->victim && (kill(line->victim, 0) == 0 || errno != ESRCH)))
        return;
    close(line->ends[0]);
    close(line->ends[1]);
    line->open = false;
}
