/* Compares a thread's exact processor time with the one that the kernel samples at each tick. */
#include "instruments/simulation/pauses.h"

#include "src/base/support.h"

#include <sys/resource.h>

/* Linux's number for the calling thread's sampled time. The C library has no name for it. */
#define CLOCK_THREAD_TICKS (-4)

#define WORTH_A_READING_NS 1000000
#define SHORTEST_PAUSE_NS 12000000

struct reading {
    uint64_t used_ns, ticked_ns;
    long switches;
};

uint64_t paused_ns(uint64_t used_ns)
{
    static _Thread_local struct reading last __attribute__((tls_model("initial-exec")));
    if (used_ns - last.used_ns < WORTH_A_READING_NS)
        return 0;
    struct rusage usage;
    struct timespec tick;
    getrusage(RUSAGE_THREAD, &usage);
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    struct reading now = {used_ns, host_clock_ns(CLOCK_THREAD_TICKS),
                          usage.ru_nvcsw + usage.ru_nivcsw};
    int64_t used = (int64_t)(now.used_ns - last.used_ns);
    int64_t unticked = used - (int64_t)(now.ticked_ns - last.ticked_ns);

    /* Each turn on a core may end just short of a tick. A pause that the kernel has rightly left
     * out also swallows one, so a small share proves nothing. */
    int64_t natural = MAX((now.switches - last.switches + 1) * tick.tv_nsec, used / 4);
    last = now;
    return unticked > MAX(natural, SHORTEST_PAUSE_NS) ? (uint64_t)unticked : 0;
}
