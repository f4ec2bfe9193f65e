/* Threads that call MPI read the rank's clock, and their sleeps move it.
 *
 * Other threads may belong to a runtime, which sleeps and sets time-outs all the time. Each has a
 * view of its own: the rank's clock, or later if its own work and sleeps have taken it further. So
 * a time-out ends after its length in real time, and the thread then sees that it has.
 */
#include "instruments/simulation/timers.h"

#include "instruments/simulation/clock.h"
#include "instruments/simulation/remarks.h"
#include "instruments/simulation/stopwatch.h"
#include "instruments/simulation/timer_hooks.h"

#include <dlfcn.h>
#include <pthread.h>

/* The JVM's own threads sleep for a millisecond now and then. */
#define NOTABLE_SLEEP_NS 2000000

static timers_attacher *attach;
static uint64_t origin_ns; /* what the monotonic clock reads at simulated 0 */
static atomic64 readings;

static _Thread_local struct {
    uint64_t ns, used_ns;
} view __attribute__((tls_model("initial-exec")));

static uint64_t this_threads_ns(void)
{
    if (clock_is_this_threads()) {
        if (!clock_is_paused())
            fetch_add(&readings, 1);
        return clock_read();
    }
    uint64_t used_ns = host_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    view.ns = MAX(view.ns + used_ns - view.used_ns, clock_ns());
    view.used_ns = used_ns;
    return view.ns;
}

uint64_t timer_readings(void)
{
    return load_acquire(&readings);
}

static uint64_t read_wtime(void)
{
    return load_acquire(&agenda->epoch_ns) + this_threads_ns();
}

static bool read_timer(clockid_t clock, uint64_t *ns)
{
    switch (clock) {
    case CLOCK_PROCESS_CPUTIME_ID:
        /* Without the timekeeper's, which would else pass for the program's work. */
        *ns = stopwatch_process_ns();
        return true;
    case CLOCK_REALTIME_COARSE:
        return read_timer(CLOCK_REALTIME, ns);
    case CLOCK_MONOTONIC_COARSE:
        return read_timer(CLOCK_MONOTONIC, ns);
    case CLOCK_REALTIME:
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_BOOTTIME:
    case CLOCK_TAI:
        *ns = origin_ns + (uint64_t)agenda->clock_offsets[clock] + this_threads_ns();
        return true;
    default:
        return false;
    }
}

/* Gives 0 for a wait of the library's own. */
static uint64_t wait_begins(uint64_t length_ns)
{
    if (!clock_is_this_threads())
        return this_threads_ns();
    return clock_is_paused() ? 0 : clock_begin_sleep(length_ns);
}

static void wait_ends(uint64_t began_ns, uint64_t slept_ns, bool is_plain_sleep)
{
    if (!began_ns)
        return;
    if (clock_is_this_threads()) {
        clock_end_sleep(began_ns, slept_ns);
        return;
    }
    view.ns = MAX(view.ns, began_ns + slept_ns);
    if (is_plain_sleep && slept_ns >= NOTABLE_SLEEP_NS)
        remark(REMARK_THREAD_SLEEPS,
               "has a thread that sleeps and has not called MPI. Such a sleep "
               "does not move the rank's clock");
}

/* A child is no rank, and must keep out of the agenda. */
static void leave_in_child(void)
{
    program_clock = NULL;
    listener_count = 0;
    if (attach)
        attach(NULL);
}

void timers_find(void)
{
    *(void **)&attach = dlsym(RTLD_DEFAULT, TIMERS_ATTACHER);
    if (attach)
        host_clock = attach(NULL);
    else
        remark(REMARK_TIMERS, "has lost LD_PRELOAD. So its sleeps take no simulated time, and of "
                              "its timers only MPI_Wtime is simulated");
}

void timers_start(uint64_t arrived_ns)
{
    static const struct timer_hooks hooks = {read_timer, wait_begins, wait_ends};
    /* A process that comes late must not see its timers go back. */
    origin_ns = MAX(load_acquire(&agenda->epoch_ns) + clock_ns(), arrived_ns) - clock_ns();
    program_clock = read_wtime;
    if (attach)
        attach(&hooks);
    if (pthread_atfork(NULL, NULL, leave_in_child))
        die("out of memory");
}
