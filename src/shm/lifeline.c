/* Pipes that send SIGKILL when they break. */
#include "src/shm/lifeline.h"

#include "src/shm/job.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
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

void lifeline_tie_group(const int ends[2])
{
    /* Whichever end closes first sets off the other. */
    arm(ends[0], -getpid());
    arm(ends[1], -getpid());
}

bool process_has_ended(pid_t pid)
{
    struct pollfd process = {.fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN};
    if (process.fd < 0)
        return kill(pid, 0) && errno == ESRCH;
    bool ended = poll(&process, 1, 0) > 0;
    close(process.fd);
    return ended;
}

void lifeline_tie_self(void)
{
    /* Opened anew, since the processes that share an open file share its victim too. */
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", job->launcher_pid, job->lifeline);
    int end = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (end >= 0)
        arm(end, getpid());
    char nothing;
    if (end >= 0 ? read(end, &nothing, 1) == 0 : process_has_ended(job->launcher_pid))
        raise(SIGKILL); /* it broke before it was armed */
}
