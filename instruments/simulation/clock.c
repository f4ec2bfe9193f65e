/* The clock is the program's own time plus all the jumps. Timers read it without the library's
 * lock, so its parts are atomic. */
#include "instruments/simulation/clock.h"

#include "instruments/simulation/samples.h"
#include "instruments/simulation/stopwatch.h"
#include "src/shm/procfs.h"

/* Asking a timekeeper takes longer than this. After a call that has often been followed so soon by
 * the next, the agenda waits for that one instead. */
#define BRIEF_NS 20000
#define BRIEF_IN_A_ROW 32
#define SITE_HASH_BITS 6

/* Looking at the other threads takes a few system calls for each. */
#define OTHERS_WORTH_A_LOOK_NS 200000

static atomic64 computed_ns, jumped_ns = {1}, ideally_jumped_ns; /* a time of 0 means none */
static atomic64 slept_in_all_ns;
static atomic64 threads_inside, entries, threads_asleep;
static atomic32 has_joined;

static _Thread_local struct {
    int depth;
    bool has_entered;
    uint8_t *briefs; /* of the call that it has left last */
    uint64_t left_ns;
} thread __attribute__((tls_model("initial-exec")));

struct instant clock_now(void)
{
    uint64_t computed = load_acquire(&computed_ns);
    return (struct instant){computed + load_acquire(&jumped_ns),
                            computed + load_acquire(&ideally_jumped_ns)};
}

uint64_t clock_computed_ns(void)
{
    return load_acquire(&computed_ns);
}

static void take_lap(bool is_programs)
{
    fetch_add(&computed_ns, stopwatch_lap(is_programs));
}

uint64_t clock_slept_ns(void)
{
    return load_acquire(&slept_in_all_ns);
}

bool clock_runs_in_other_threads(void)
{
    static atomic64 idle_at_ns; /* their time when they were last found idle */
    take_lap(false);
    if (stopwatch_others_ns() - load_acquire(&idle_at_ns) < OTHERS_WORTH_A_LOOK_NS)
        return false;
    if (another_thread_runs())
        return true;
    store_release(&idle_at_ns, stopwatch_others_ns());
    return false;
}

void clock_jump(struct instant time)
{
    struct instant now = clock_now(), then = later_of(now, time);
    fetch_add(&jumped_ns, then.ns - now.ns);
    fetch_add(&ideally_jumped_ns, MIN(then.ideal_ns, then.ns) - now.ideal_ns);
}

void clock_delay(uint64_t ns)
{
    fetch_add(&jumped_ns, ns);
}

void clock_publish(void)
{
    store_release(&own_participant()->clock_ns, clock_ns());
}

/* ---- Into MPI and out of it ---- */

/* What it has waited for may have been another process's doing, at any time up to now. */
static void return_if_absent(void)
{
    if (load_acquire32(&own_participant()->is_absent) && clock_has_joined())
        clock_join();
}

void clock_pause(call_site site)
{
    if (thread.depth++)
        return;
    thread.has_entered = true;
    fetch_add(&threads_inside, 1);
    fetch_add(&entries, 1);
    take_lap(true);
    store_release32(&own_participant()->may_be_asked, false);
    samples_record(clock_ns(), site);
    if (thread.briefs)
        *thread.briefs =
            clock_ns() - thread.left_ns < BRIEF_NS ? MIN(*thread.briefs + 1, BRIEF_IN_A_ROW) : 0;
    return_if_absent();
    clock_publish();
    /* Another thread's sleep has promised a later time. */
    if (clock_is_in_sleep() && clock_has_joined())
        agenda_attend(self->index, RUNNING);
}

void clock_resume(call_site site, bool is_programs)
{
    static uint8_t briefs[1 << SITE_HASH_BITS];
    if (!thread.depth || --thread.depth)
        return;
    return_if_absent();
    samples_record(clock_ns(), site | SAMPLE_IN_MPI);
    thread.briefs = &briefs[hash_site(site, SITE_HASH_BITS)];
    store_release32(&own_participant()->may_be_asked, *thread.briefs < BRIEF_IN_A_ROW);
    clock_publish();
    agenda_tell_time();
    take_lap(is_programs);
    if (is_programs)
        samples_record(clock_ns(), site);
    thread.left_ns = clock_ns();
    fetch_add(&threads_inside, (uint64_t)-1);
}

bool clock_is_this_threads(void)
{
    return thread.has_entered;
}

bool clock_is_paused(void)
{
    return thread.depth;
}

uint64_t clock_read(void)
{
    if (!thread.depth)
        take_lap(true);
    return clock_ns();
}

/* ---- The program's sleeps ---- */

/* The others need not wait for the sleep to be over, since its end is known. */
uint64_t clock_begin_sleep(uint64_t length_ns)
{
    uint64_t began_ns = clock_read();
    thread.depth++;
    fetch_add(&threads_asleep, 1);
    fetch_add(&entries, 1);
    if (clock_has_joined() && !load_acquire(&threads_inside)) {
        store_release32(&own_participant()->may_be_asked, false);
        store_release(&own_participant()->clock_ns, began_ns + length_ns);
        agenda_attend(self->index, OFF_CORE);
    }
    return began_ns;
}

void clock_end_sleep(uint64_t began_ns, uint64_t slept_ns)
{
    /* Other threads may have lacked a core meanwhile. What they compute is part of the sleep. */
    stopwatch_doubt();
    while (clock_runs_in_other_threads() && clock_ns() < began_ns + slept_ns)
        nanosleep(&(struct timespec){.tv_nsec = OTHER_THREADS_NAP_NS}, NULL);
    uint64_t now = clock_ns();
    fetch_add(&computed_ns, MAX(began_ns + slept_ns, now) - now);
    fetch_add(&slept_in_all_ns, slept_ns);
    if (clock_has_joined() && !load_acquire(&threads_inside)) {
        store_release32(&own_participant()->may_be_asked, true);
        clock_publish();
        agenda_attend(self->index, RUNNING);
    }
    take_lap(false);
    fetch_add(&threads_asleep, (uint64_t)-1);
    thread.depth--;
}

bool clock_is_in_sleep(void)
{
    return load_acquire(&threads_asleep);
}

uint64_t clock_peek(void)
{
    uint64_t before = load_acquire(&entries);
    if (load_acquire(&threads_inside) || clock_is_in_sleep())
        return 0;
    /* In this order, so that a lap in between is missed, and not counted twice. */
    uint64_t ns = clock_ns();
    ns += stopwatch_peek();
    return load_acquire(&entries) == before ? ns : 0;
}

/* ---- Taking part ---- */

void clock_join(void)
{
    store_release32(&has_joined, true);
    clock_publish();
    struct instant now = agenda_attend(self->index, RUNNING);
    if (now.ns > clock_ns())
        clock_jump(now);
}

void clock_leave(void)
{
    store_release32(&has_joined, false);
    clock_publish();
    agenda_attend(self->index, ABSENT);
}

bool clock_has_joined(void)
{
    return load_acquire32(&has_joined);
}
