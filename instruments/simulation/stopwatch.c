/* Reading a processor-time clock is a system call, and dearer than many an MPI call. So for a short
 * while after each reading, the host's clock stands in. */
#include "instruments/simulation/stopwatch.h"

#include "instruments/simulation/pauses.h"
#include "instruments/simulation/remarks.h"
#include "src/base/atomic.h"

#define FRESH_NS 20000

/* A reading that takes longer was interrupted. */
#define LONGEST_READING_NS 5000

/* The clocks are not read at one moment, so a smaller difference between them means nothing. */
#define NOISE_NS 20000

static _Thread_local struct {
    uint64_t used_ns;                /* its processor time at its last lap */
    uint64_t lap_ns, fresh_until_ns; /* on the host's clock */
} thread __attribute__((tls_model("initial-exec")));

static clockid_t first_thread_clock, timekeeper_clock;
static atomic64 seen_ns, others_ns; /* of the process's time */

uint64_t stopwatch_process_ns(void)
{
    /* First, since that also brings the process's sum up to date. */
    uint64_t timekeepers = host_clock_ns(timekeeper_clock);
    return host_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - timekeepers;
}

void stopwatch_start(pthread_t timekeeper)
{
    if (pthread_getcpuclockid(pthread_self(), &first_thread_clock) ||
        pthread_getcpuclockid(timekeeper, &timekeeper_clock))
        die("--simulate: the kernel does not tell a thread's processor time");
    store_release(&seen_ns, stopwatch_process_ns());
    thread.used_ns = host_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    paused_ns(thread.used_ns);
}

static uint64_t exact_lap(uint64_t began_ns, bool is_programs)
{
    uint64_t all = stopwatch_process_ns(), used = host_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t paused = paused_ns(used);
    thread.lap_ns = now_ns();
    thread.fresh_until_ns = thread.lap_ns + FRESH_NS;
    uint64_t lap = used - thread.used_ns, reading = thread.lap_ns - began_ns;
    thread.used_ns = used;
    int64_t counted =
        is_programs ? (int64_t)(lap - (reading < LONGEST_READING_NS ? reading : 0)) : 0;
    if (paused && is_programs) {
        counted = MAX(counted - (int64_t)paused, 0);
        remark(REMARK_PAUSE, "was computing when the host paused this virtual machine. The pause "
                             "is left out, but its length is known only to a few milliseconds");
    }

    /* Negative if another thread's lap has counted this one's time already. */
    int64_t unseen = (int64_t)(all - fetch_add(&seen_ns, lap) - lap);
    if (unseen > NOISE_NS || (unseen < -NOISE_NS && counted > 0)) {
        unseen = MAX(unseen, -MAX(counted, 0));
        fetch_add(&seen_ns, (uint64_t)unseen);
        fetch_add(&others_ns, (uint64_t)MAX(unseen, 0));
        counted += unseen;
    }
    return (uint64_t)MAX(counted, 0);
}

uint64_t stopwatch_lap(bool is_programs)
{
    uint64_t now = now_ns();
    if (now >= thread.fresh_until_ns)
        return exact_lap(now, is_programs);
    uint64_t lap = now - thread.lap_ns;
    thread.lap_ns = now;
    thread.used_ns += lap;
    fetch_add(&seen_ns, lap);
    return is_programs ? lap : 0;
}

void stopwatch_doubt(void)
{
    thread.fresh_until_ns = 0;
}

uint64_t stopwatch_peek(void)
{
    /* The kernel adds up a running thread's time only at each tick, or when asked for it. */
    struct timespec unused;
    host_clock(first_thread_clock, &unused);
    uint64_t all = stopwatch_process_ns();
    return (uint64_t)MAX((int64_t)(all - load_acquire(&seen_ns)) - LONGEST_READING_NS, 0);
}

uint64_t stopwatch_others_ns(void)
{
    return load_acquire(&others_ns);
}
