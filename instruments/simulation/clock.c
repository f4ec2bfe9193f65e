/* The clock is the program's own time plus all the jumps. Timers read it without the library's
 * lock, so its parts are atomic. */
#include "instruments/simulation/clock.h"

#include "instruments/simulation/samples.h"
#include "instruments/simulation/stopwatch.h"

/* Asking a timekeeper takes longer than this. After a call that has often been followed so soon by
 * the next, the agenda waits for that one instead. */
#define BRIEF_NS 20000
#define BRIEF_IN_A_ROW 32
#define SITE_HASH_BITS 6

static atomic64 computed_ns, jumped_ns = {1}, ideally_jumped_ns; /* a time of 0 means none */
static atomic64 threads_inside, entries, threads_asleep;
static atomic32 has_joined;

static _Thread_local struct {
    int depth;
    bool has_entered;
    uint8_t *briefs; /* of the call that it has left last */
    uint64_t left_ns;
} thread __attribute__((tls_model("initial-exec")));

static struct participant *own(void)
{
    return participant_of(self->index);
}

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

void clock_jump(struct instant time)
{
    /* What other threads have computed during a wait does not come on top of it. */
    if (time.ns > clock_ns() && stopwatch_others_ns())
        take_lap(false);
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
    store_release(&own()->clock_ns, clock_ns());
}

/* ---- Into MPI and out of it ---- */

/* What it has waited for may have been another process's doing, at any time up to now. */
static void return_if_absent(void)
{
    if (load_acquire32(&own()->is_absent) && clock_has_joined())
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
    store_release32(&own()->may_be_asked, false);
    samples_record(clock_ns(), site);
    if (thread.briefs)
        *thread.briefs =
            clock_ns() - thread.left_ns < BRIEF_NS ? MIN(*thread.briefs + 1, BRIEF_IN_A_ROW) : 0;
    return_if_absent();
    clock_publish();
}

void clock_resume(call_site site, bool is_programs)
{
    static uint8_t briefs[1 << SITE_HASH_BITS];
    if (!thread.depth || --thread.depth)
        return;
    return_if_absent();
    samples_record(clock_ns(), site | SAMPLE_IN_MPI);
    thread.briefs = &briefs[hash_site(site, SITE_HASH_BITS)];
    store_release32(&own()->may_be_asked, *thread.briefs < BRIEF_IN_A_ROW);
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
        store_release32(&own()->may_be_asked, false);
        store_release(&own()->clock_ns, began_ns + length_ns);
        agenda_attend(self->index, OFF_CORE);
    }
    return began_ns;
}

void clock_end_sleep(uint64_t began_ns, uint64_t slept_ns)
{
    stopwatch_doubt();
    take_lap(false);
    uint64_t now = clock_ns();
    fetch_add(&computed_ns, MAX(began_ns + slept_ns, now) - now);
    if (clock_has_joined() && !load_acquire(&threads_inside)) {
        store_release32(&own()->may_be_asked, true);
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
