/* Pipes that send SIGKILL when they break. */
#include "src/shm/lifeline.h"

#include "src/shm/job.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* A negative `victim` is a process group. */
static void arm(int end, pid_t victim)
{
    fcntl(end, F_SETOWN, victim);
    fcntl(end, F_SETSIG, SIGKILL);
    fcntl(end, F_SETFL, O_ASYNC | O_NONBLOCK);
}

bool lifeline_offer(void)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return false;
    job->launcher_pid = getpid();
    job->lifeline = ends[0];
    return true;
}

bool lifeline_tie_group(pid_t group, int ends[2])
{
    if (pipe2(ends, O_CLOEXEC))
        return false;
    /* Whichever end closes first sets off the other. */
    arm(ends[0], -group);
    arm(ends[1], -group);
    return true;
}

void lifeline_tie_self(void)
{
    /* Opened anew, since the processes that share an open file share its victim too. */
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", job->launcher_pid, job->lifeline);
    int end = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (end < 0)
        return;
    arm(end, getpid());
    char nothing;
    if (read(end, &nothing, 1) == 0)
        raise(SIGKILL); /* it broke before it was armed */
}
