/* Several threads that wait at once, under MPI_THREAD_MULTIPLE.
 *
 * Each polls for itself at first, as a lone thread does. But only one can sleep on the process's
 * doorbell: the *watcher*. The others *park*, each on a futex of its own, and whoever polls
 * wakes just the one whose wait it has ended. While a thread is parked, there is a watcher.
 *
 * Every message rings the doorbell, whichever thread it is for. So while other threads keep
 * polling, the watcher stays off it, and only wakes from a nap now and then to see whether they
 * still do.
 */
#include "src/shm/waiters.h"

#include "src/base/hold.h"

/* Threads that poll this often make the watcher needless. Its naps then grow, and so bound how late
 * a parked thread wakes just after they have stopped. */
#define BRISK_POLL_NS 10000
#define SHORTEST_NAP_NS 20000
#define LONGEST_NAP_NS 640000

#define CHANCES_PER_LOOK 4

struct link waiters = EMPTY_LIST(waiters);

static struct link parked = EMPTY_LIST(parked);
static int unparked_count; /* of the waiters */
static struct waiter *watcher;
static uint64_t polls_by_others, watched_ns; /* since the watcher last asked, and when that was */
static uint64_t nap_ns;
static _Thread_local struct waiter *own_waiter __attribute__((tls_model("initial-exec")));

static bool leave_parked(struct waiter *waiter)
{
    if (!load_acquire32(&waiter->is_parked))
        return false;
    store_release32(&waiter->is_parked, false);
    list_remove(&waiter->parked);
    unparked_count++;
    return true;
}

static void unpark(struct waiter *waiter)
{
    if (leave_parked(waiter))
        futex_wake(&waiter->is_parked);
}

static bool end_if_finished(struct waiter *waiter)
{
    if (waiter->over || !waiter->is_over(waiter->argument))
        return false;
    waiter->over = true;
    unpark(waiter);
    return true;
}

bool end_finished_waits(void)
{
    uint32_t still_waiting = 0;
    bool ended = false;
    LIST_EACH (link, &waiters) {
        struct waiter *waiter = CONTAINER_OF(link, struct waiter, link);
        ended |= end_if_finished(waiter);
        still_waiting += !waiter->over && !waiter->busy;
    }
    if (load_acquire32(&self->threads_waiting) != still_waiting)
        store_release32(&self->threads_waiting, still_waiting);
    return ended;
}

/* Now and then looks at one parked thread, each in turn, so that a busy thread pays no more for
 * many than for one. The watcher looks at all, and at the work that this thread has left for the
 * hooks. */
void wake_other_threads(void)
{
    static unsigned chances;
    if (!watcher)
        return;
    if (!list_is_empty(&parked) && ++chances % CHANCES_PER_LOOK == 0) {
        struct waiter *waiter = CONTAINER_OF(parked.next, struct waiter, parked);
        list_remove(&waiter->parked);
        list_append(&parked, &waiter->parked);
        end_if_finished(waiter);
    }
    wake_after_fence(self); /* the lock orders this against the watcher's last look */
}

void note_poll(void)
{
    polls_by_others++;
    wake_other_threads();
}

static void stop_watching(const struct waiter *waiter)
{
    if (watcher != waiter)
        return;
    watcher = list_is_empty(&parked) ? NULL : CONTAINER_OF(parked.next, struct waiter, parked);
    if (watcher)
        unpark(watcher);
}

void waiter_join_threads(struct waiter *waiter)
{
    waiter->outer = own_waiter;
    own_waiter = waiter;
    unparked_count++;
    hold_arguments();
}

void waiter_leave_threads(struct waiter *waiter)
{
    own_waiter = waiter->outer;
    unparked_count--;
    stop_watching(waiter);
}

bool poll_among_threads(struct waiter *waiter)
{
    waiter->busy = true;
    bool advanced = progress();
    take_turns();
    waiter->busy = false;
    if (waiter == watcher)
        end_finished_waits();
    else
        note_poll();
    return advanced;
}

void step_aside(void)
{
    hold_arguments();
    if (own_waiter) {
        own_waiter->busy = true;
        stop_watching(own_waiter);
    }
    wake_after_fence(
        self); /* for a look at this thread's work, and to end any last look of its own */
    threads_unlock();
}

bool leaves_polling_to_others(const struct waiter *waiter)
{
    if (waiter != watcher)
        return watcher && unparked_count > job->cores;
    uint64_t now = polls_by_others ? now_ns() : 0;
    bool are_brisk = now && (!nap_ns || polls_by_others * BRISK_POLL_NS >= now - watched_ns);
    nap_ns = are_brisk ? MIN(MAX(2 * nap_ns, SHORTEST_NAP_NS), LONGEST_NAP_NS) : 0;
    polls_by_others = 0;
    watched_ns = now;
    return are_brisk;
}

bool becomes_watcher(struct waiter *waiter)
{
    if (!watcher) {
        watcher = waiter;
        polls_by_others = 0; /* they may have been its own */
    }
    return watcher == waiter;
}

void park(struct waiter *waiter)
{
    ASSERT(watcher); /* or nobody would wake it */
    uint64_t alarm_ns = waiter == watcher ? watched_ns + nap_ns : 0;
    store_release32(&waiter->is_parked, true);
    list_append(&parked, &waiter->parked);
    unparked_count--;
    wake_after_fence(self); /* the watcher's last look must include this thread's condition */
    threads_unlock();
    if (alarm_ns)
        futex_wait_until(&waiter->is_parked, true, alarm_ns);
    while (!alarm_ns && load_acquire32(&waiter->is_parked))
        futex_wait(&waiter->is_parked, true);
    threads_lock();
    leave_parked(waiter);
}
