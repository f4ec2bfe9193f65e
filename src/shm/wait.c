/* The wait loop. Under MPI_THREAD_MULTIPLE one waiting thread runs it on behalf of all. */
#include "src/shm/wait.h"

#include "src/base/hold.h"

struct link waiters = EMPTY_LIST(waiters);

static struct waiter *watcher; /* the one that runs the loop */

static void park(struct waiter *waiter)
{
    ASSERT(watcher && watcher != waiter); /* or nobody would wake it */
    sem_t bell;
    sem_init(waiter->parked = &bell, false, 0);
    NOTIFY(rest_begins, false);
    threads_unlock();
    while (sem_wait(&bell))
        continue; /* a signal's handler has run */
    threads_lock();
    NOTIFY(rest_ends);
    waiter->parked = NULL;
    sem_destroy(&bell);
}

static void unpark(struct waiter *waiter)
{
    if (waiter->parked)
        sem_post(waiter->parked);
    waiter->parked = NULL;
}

static void find_watcher(void)
{
    for (struct link *link = waiters.next; link != &waiters && !watcher; link = link->next) {
        struct waiter *waiter = CONTAINER_OF(link, struct waiter, link);
        if (waiter->parked) {
            unpark(waiter);
            return;
        }
    }
}

/* Ends every thread's wait whose condition holds. True if there was one. */
static bool end_finished_waits(void)
{
    uint32_t still_waiting = 0;
    bool ended = false;
    LIST_EACH (link, &waiters) {
        struct waiter *waiter = CONTAINER_OF(link, struct waiter, link);
        if (!waiter->over && waiter->is_over(waiter->argument)) {
            ended = waiter->over = true;
            unpark(waiter);
        }
        still_waiting += !waiter->over && !waiter->busy;
    }
    if (load_acquire32(&self->threads_waiting) != still_waiting)
        store_release32(&self->threads_waiting, still_waiting);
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

void step_aside(void)
{
    hold_arguments();
    if (watcher && watcher->call == this_thread.call) {
        watcher->busy = true;
        watcher = NULL;
    }
    wake_other_threads();
    find_watcher();
    threads_unlock();
}

static void sleep_unless_there_is_news(void)
{
    doorbell_grow_drowsy();
    uint64_t alarm_ns;
    if (!progress() && !end_finished_waits() && progress_may_sleep(NULL, &alarm_ns))
        doorbell_sleep(alarm_ns);
    else
        doorbell_stay_awake();
}

static void rest(struct idleness *idle)
{
    NOTIFY(rest_begins, idle->has_rested);
    if (!spin_or_yield(idle)) {
        sleep_unless_there_is_news();
        *idle = (struct idleness){0};
    }
    idle->has_rested = true;
    NOTIFY(rest_ends);
}

static void wait_among_threads(struct waiter *waiter)
{
    wake_other_threads();
    if (!waiter->over)
        hold_arguments();
    struct idleness idle = {0};
    while (!waiter->over) {
        if (waiter->busy) {
            waiter->busy = false;
            wake_other_threads();
            continue;
        }
        if (watcher && watcher != waiter) {
            park(waiter);
            continue;
        }
        watcher = waiter;
        bool advanced = progress();
        if (end_finished_waits() || advanced) {
            idle = (struct idleness){0};
            take_turns();
        } else if (watcher == waiter) {
            rest(&idle);
        }
    }
    if (watcher == waiter)
        watcher = NULL;
    find_watcher();
}

void wait_until(enum wait_kind kind, wait_condition *is_over, void *argument)
{
    struct waiter waiter = {
        .kind = kind, .is_over = is_over, .argument = argument, .call = this_thread.call};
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
                rest(&idle);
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
    return UNLIKELY(gate) && gate->prolong_poll(is_over, argument);
}

bool never(void *unused)
{
    (void)unused;
    return false;
}

void poll_once(void)
{
    poll_for(never, NULL);
}
