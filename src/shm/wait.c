/* The wait loop. Under MPI_THREAD_MULTIPLE, waiters.c has its share in it. */
#include "src/shm/wait.h"

#include "src/shm/waiters.h"

static void sleep_unless_there_is_news(void)
{
    doorbell_grow_drowsy();
    uint64_t alarm_ns;
    if (!progress() && !end_finished_waits() && progress_may_sleep(NULL, &alarm_ns))
        doorbell_sleep(alarm_ns);
    else
        doorbell_stay_awake();
}

static void rest(struct waiter *waiter, struct idleness *idle)
{
    NOTIFY(rest_begins, idle->has_rested);
    if (UNLIKELY(pace) && pace->wait_jumps()) {
        NOTIFY(rest_ends);
        return;
    }
    bool may_poll = LIKELY(!threads_multiple) || !leaves_polling_to_others(waiter);
    if (!may_poll || (UNLIKELY(pace) && pace->must_sleep()) || !spin_or_yield(idle)) {
        if (!threads_multiple || (may_poll && becomes_watcher(waiter)))
            sleep_unless_there_is_news();
        else
            park(waiter);
        *idle = (struct idleness){0};
    }
    idle->has_rested = true;
    NOTIFY(rest_ends);
}

void wait_until(enum wait_kind kind, wait_condition *is_over, void *argument)
{
    struct waiter waiter = {
        .kind = kind, .is_over = is_over, .argument = argument, .call = this_thread.call};
    waiter_begin(&waiter);
    struct idleness idle = {0};
    while (!waiter.over && !is_over(argument)) {
        if (UNLIKELY(threads_multiple) ? poll_among_threads(&waiter) : progress())
            idle = (struct idleness){0};
        else if (!waiter.over)
            rest(&waiter, &idle);
    }
    waiter_end(&waiter);
}

bool poll_now(wait_condition *is_over, void *argument)
{
    static struct idleness idle;

    /* Bounded, or a flood of messages would make a nonblocking call block. */
    for (int round = 0; round < INBOX_SLOTS; round++) {
        if (is_over(argument)) {
            idle = (struct idleness){0};
            return true;
        }
        bool advanced = progress();
        if (UNLIKELY(threads_multiple))
            note_poll();
        if (!advanced) {
            if (!pace && !spin(&idle)) {
                idle = (struct idleness){0};
                yield_core();
            }
            break;
        }
    }
    return false;
}

bool poll_for(enum wait_kind kind, wait_condition *is_over, void *argument)
{
    if (UNLIKELY(gate) ? gate->poll(kind, is_over, argument) : poll_now(is_over, argument))
        return true;
    if (poll_failed && kind != WAIT_OTHER)
        poll_failed(&(struct waiter){.kind = kind, .argument = argument, .call = this_thread.call});
    return false;
}

bool never(void *unused)
{
    (void)unused;
    return false;
}

void poll_once(void)
{
    poll_for(WAIT_OTHER, never, NULL);
}
