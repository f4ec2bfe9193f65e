/* The one wait loop. Under MPI_THREAD_MULTIPLE one waiting thread runs it on behalf of all. */
#include "src/shm/wait.h"

#include "src/base/settings.h"
#include "src/base/threads.h"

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

struct link waiters = EMPTY_LIST(waiters);
uint64_t wait_alarm_ns;
uint64_t (*wait_clock)(void);

static struct progress_hook *hooks;
static bool someone_watches;
static pthread_cond_t wait_ended = PTHREAD_COND_INITIALIZER;

void progress_add(struct progress_hook *hook)
{
    if (hook->added)
        return;
    hook->added = true;
    struct progress_hook **end = &hooks;
    while (*end)
        end = &(*end)->next;
    *end = hook;
}

bool progress(void)
{
    bool advanced = false;
    for (const struct progress_hook *hook = hooks; hook; hook = hook->next)
        advanced |= hook->advance && hook->advance();
    return advanced;
}

void progress_all(void)
{
    for (int round = 0; round < INBOX_SLOTS && progress(); round++)
        continue;
}

static unsigned ranks_per_core(void)
{
    return MAX(load_acquire32(&job->live_count) / (unsigned)job->cores, 1);
}

/* A sleeper gets its core back from a busy neighbour at once, and one that yields only after a
 * whole time slice. So after such a yield, waits sleep instead, for ten times as long as it took.
 */
static uint64_t no_yields_until_ns;

static void yield_core(void)
{
    uint64_t start = now_ns();
    threads_unlock();
    sched_yield();
    threads_lock();
    uint64_t took = now_ns() - start;
    if (took > TIME_SLICE_NS + (uint64_t)ranks_per_core() * TURN_ON_CORE_NS)
        no_yields_until_ns = start + 10 * took;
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

/* Ends every thread's wait whose condition holds. True if there was one. */
static bool end_finished_waits(void)
{
    uint32_t still_waiting = 0;
    bool ended = false;
    LIST_EACH (link, &waiters) {
        struct waiter *waiter = CONTAINER_OF(link, struct waiter, link);
        if (!waiter->over && waiter->is_over(waiter->argument))
            ended = waiter->over = true;
        still_waiting += !waiter->over;
    }
    if (load_acquire32(&self->threads_waiting) != still_waiting)
        store_release32(&self->threads_waiting, still_waiting);
    if (ended && threads_multiple)
        pthread_cond_broadcast(&wait_ended);
    return ended;
}

void wake_other_threads(void)
{
    if (list_is_empty(&waiters))
        return;
    end_finished_waits();
    /* The watcher must also look at the work that this thread has left for the hooks. */
    wake(self);
}

static void sleep_unless_there_is_news(void)
{
    doorbell_grow_drowsy();
    bool may_sleep = !progress() && !end_finished_waits();
    for (const struct progress_hook *hook = hooks; hook && may_sleep; hook = hook->next)
        may_sleep = !hook->may_sleep || hook->may_sleep();
    if (may_sleep) {
        doorbell_sleep(wait_alarm_ns);
    } else {
        doorbell_stay_awake();
    }
}

/* How long nothing has happened. */
struct idleness {
    unsigned polls, yields;
    bool moves_away;
    uint64_t since_ns;
    uint64_t counted_until; /* by wait_clock */
};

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

static bool should_spin(struct idleness *idle)
{
    if (idle->yields || job_is_crowded() || threads_multiple)
        return false;
    if (++idle->polls <= HOT_POLLS)
        return true;
    if (idle->polls == HOT_POLLS + 1 && another_rank_waited_here()) {
        static unsigned meetings;
        idle->moves_away = ++meetings % MEETINGS_PER_MOVE == 0;
        return false;
    }
    cpu_relax();
    return idle->polls % POLLS_PER_CLOCK_READ || (int64_t)idle_us(idle) < settings.spin_us;
}

static bool should_yield(struct idleness *idle)
{
    if (idle->moves_away || (UNLIKELY(no_yields_until_ns) && now_ns() < no_yields_until_ns))
        return false;
    no_yields_until_ns = 0;
    return ++idle->yields <= MAX(FEWEST_YIELDS, TURNS_BEFORE_SLEEP / MAX(ranks_per_core(), 4)) ||
           (!others_need_the_cores() && (int64_t)idle_us(idle) < settings.yield_us);
}

static void rest(struct idleness *idle)
{
    if (should_spin(idle))
        return;
    if (should_yield(idle)) {
        yield_core();
    } else {
        sleep_unless_there_is_news();
        *idle = (struct idleness){0};
    }
}

static void rest_and_count(struct idleness *idle)
{
    if (LIKELY(!wait_clock)) {
        rest(idle);
        return;
    }
    uint64_t from = idle->counted_until ? idle->counted_until : wait_clock();
    bool in_transit = wait_alarm_ns;
    rest(idle);
    idle->counted_until = wait_clock();
    this_thread.idle_time += in_transit ? 0 : idle->counted_until - from;
}

static void wait_among_threads(struct waiter *waiter)
{
    wake_other_threads();
    while (!waiter->over && someone_watches) {
        uint64_t from = wait_clock ? wait_clock() : 0;
        pthread_cond_wait(&wait_ended, &library_lock);
        this_thread.idle_time += from ? wait_clock() - from : 0;
    }
    if (waiter->over)
        return;

    someone_watches = true;
    struct idleness idle = {0};
    while (!waiter->over) {
        bool advanced = progress();
        if (end_finished_waits() || advanced)
            idle = (struct idleness){0};
        else
            rest_and_count(&idle);
    }
    someone_watches = false;
    pthread_cond_broadcast(&wait_ended);
}

void wait_until(wait_condition *is_over, void *argument)
{
    struct waiter waiter = {.is_over = is_over, .argument = argument, .call = this_thread.call};
    list_append(&waiters, &waiter.link);
    store_release32(&self->is_waiting, true);
    if (UNLIKELY(threads_multiple)) {
        wait_among_threads(&waiter);
    } else {
        struct idleness idle = {0};
        while (!waiter.over && !is_over(argument)) {
            if (progress())
                idle = (struct idleness){0};
            else
                rest_and_count(&idle);
        }
    }
    list_remove(&waiter.link);
    store_release32(&self->is_waiting, !list_is_empty(&waiters));
}

bool poll_for(wait_condition *is_over, void *argument)
{
    static unsigned polls_in_vain;

    /* Bounded, or a flood of messages would make a nonblocking call block. */
    for (int round = 0; round < INBOX_SLOTS; round++) {
        if (is_over(argument))
            return true;
        if (!progress()) {
            if (job_is_crowded() || threads_multiple || ++polls_in_vain % 256 == 0)
                yield_core();
            break;
        }
    }
    return false;
}

static bool never(void *unused)
{
    (void)unused;
    return false;
}

void poll_once(void)
{
    poll_for(never, NULL);
}
