/* When to spin, when to yield, and when to give up and sleep. Only speed depends on this file. */
#include "src/shm/idle.h"

#include "src/base/settings.h"
#include "src/base/threads.h"
#include "src/shm/job.h"

#include <sched.h>

/* A pause costs up to 70 ns, so the first polls, which catch a quick answer, go without. */
#define HOT_POLLS 64
#define POLLS_PER_CLOCK_READ 32

/* In a crowded job, one yield gives every other rank on this core a turn. A rank sleeps after this
 * many turns in all, which cost about as much as a few wake-ups, but not before a few yields. */
#define TURNS_BEFORE_SLEEP 64
#define FEWEST_YIELDS 4

/* Two ranks on one core yield to each other. Now and then one sleeps instead, because the kernel
 * wakes a sleeper on an idle core if there is one. */
#define MEETINGS_PER_MOVE 64

/* A yield that takes longer has fed a process that does not yield back. */
#define TIME_SLICE_NS 1000000
#define TURN_ON_CORE_NS 20000
#define LONGEST_WITHOUT_YIELDS_NS 1000000000

/* In a crowded job, a rank spins for about as long as a switch to another would take. */
#define CROWDED_POLLS 128

int expected_process = -1;

static unsigned ranks_per_core(void)
{
    return MAX(load_acquire32(&job->live_count) / (unsigned)job->cores, 1);
}

/* A sleeper gets its core back from a busy neighbour at once, and one that yields only after a
 * whole time slice. So after such a yield, waits sleep instead, for ten times as long as it took.
 * A single slow yield proves no neighbour: a virtual machine's host takes cores away, too. */
static uint64_t no_yields_until_ns, suspicious_until_ns;

static void note_slow_yield(uint64_t start, uint64_t took)
{
    uint64_t pause = start < suspicious_until_ns ? MIN(10 * took, LONGEST_WITHOUT_YIELDS_NS) : 0;
    no_yields_until_ns = start + pause;
    suspicious_until_ns = start + pause + 10 * took;
}

/* The nth of the cores that this thread may use, if those are all the job's; or -1. */
static int home_among(const cpu_set_t *allowed)
{
    if (CPU_COUNT(allowed) != job->cores)
        return -1;
    int core = 0;
    for (int skipped = self->index % job->cores; !CPU_ISSET(core, allowed) || skipped--;)
        core++;
    return core;
}

/* To the kernel, ranks that keep yielding all look busy, so it is slow to even them out, and it may
 * leave partners on one core for good. So while no rank sleeps, each moves to a core that its
 * number picks. It does not stay bound: once the load is uneven, the kernel knows better. */
static void move_home(uint64_t now)
{
    static _Thread_local uint64_t next_ns __attribute__((tls_model("initial-exec")));
    if (now < next_ns || load_relaxed(&job->sleepers) ||
        (int)load_acquire32(&job->live_count) < job->cores)
        return;
    next_ns = now + TIME_SLICE_NS * (uint64_t)ranks_per_core();
    cpu_set_t allowed, home;
    int core = sched_getaffinity(0, sizeof allowed, &allowed) ? -1 : home_among(&allowed);
    if (core < 0 || core == sched_getcpu())
        return;
    CPU_ZERO(&home);
    CPU_SET(core, &home);
    if (sched_setaffinity(0, sizeof home, &home) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

void yield_core(void)
{
    uint64_t start = now_ns();
    store_release32(&self->is_off_core, true);
    threads_unlock();
    move_home(start);
    sched_yield();
    threads_lock();
    store_release32(&self->is_off_core, false);
    uint64_t took = now_ns() - start;
    if (took > TIME_SLICE_NS + (uint64_t)ranks_per_core() * TURN_ON_CORE_NS)
        note_slow_yield(start, took);
}

/* Other programs may push two ranks onto one core. Then each would spin in the other's way. */
static bool another_rank_waited_here(void)
{
    atomic32 *last = &job->last_on_core[(unsigned)sched_getcpu() % LENGTH(job->last_on_core)];
    if (LIKELY(load_acquire32(last) == (uint32_t)self->index))
        return false;
    store_release32(last, (uint32_t)self->index);
    return true;
}

void wait_briefly(unsigned *tries)
{
    if (++*tries > 1024 || job_is_crowded())
        sched_yield();
    else if (*tries > HOT_POLLS)
        cpu_relax();
}

static uint64_t idle_us(struct idleness *idle)
{
    uint64_t now = now_ns();
    if (!idle->since_ns)
        idle->since_ns = now;
    return (now - idle->since_ns) / 1000;
}

/* Waking a core that has gone idle is dear, so the last ranks awake keep the cores warm. */
static bool others_need_the_cores(void)
{
    return (int64_t)(load_acquire32(&job->live_count) - load_relaxed(&job->sleepers)) > job->cores;
}

bool expected_process_runs(void)
{
    return expected_process >= 0 && expected_process != self->index &&
           !load_acquire32(&process_at(expected_process)->is_off_core);
}

static bool should_spin(struct idleness *idle)
{
    if (job_is_crowded())
        return idle->polls < CROWDED_POLLS && expected_process_runs() && ++idle->polls;
    if (idle->yields)
        return false;
    if (++idle->polls == HOT_POLLS + 1 && another_rank_waited_here()) {
        static unsigned meetings;
        idle->moves_away = ++meetings % MEETINGS_PER_MOVE == 0;
        return false;
    }
    return idle->polls <= HOT_POLLS || idle->polls % POLLS_PER_CLOCK_READ ||
           (int64_t)idle_us(idle) < settings.spin_us;
}

bool spin(struct idleness *idle)
{
    if (!should_spin(idle))
        return false;
    if (UNLIKELY(threads_multiple) && load_relaxed(&lock_contenders))
        library_lock_pass();
    else if (idle->polls > HOT_POLLS)
        cpu_relax();
    return true;
}

static bool should_yield(struct idleness *idle)
{
    if (idle->moves_away || (UNLIKELY(no_yields_until_ns) && now_ns() < no_yields_until_ns))
        return false;
    no_yields_until_ns = 0;
    return ++idle->yields <= MAX(FEWEST_YIELDS, TURNS_BEFORE_SLEEP / MAX(ranks_per_core(), 4)) ||
           (!others_need_the_cores() && (int64_t)idle_us(idle) < settings.yield_us);
}

bool spin_or_yield(struct idleness *idle)
{
    if (spin(idle))
        return true;
    if (!should_yield(idle))
        return false;
    yield_core();
    return true;
}
