/* A library that stands in for a virtual machine's host: processor time grows without any tick. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int paused_seconds;

int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID)
        time->tv_sec += paused_seconds;
    return result;
}
