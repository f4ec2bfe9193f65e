/* A backlog for each process whose inbox was full. outbox.h has the rules. */
#include "src/p2p/outbox.h"

#include "src/shm/wait.h"

#include <sched.h>
#include <stdlib.h>

#define PACKETS_PER_YIELD (INBOX_SLOTS / 4)

struct backlog {
    struct link link;
    struct link queue;
    int process;
    unsigned added;
};

static struct link backlogs = EMPTY_LIST(backlogs);
static struct backlog *backlog_for[MAX_PROCESSES];

bool outbox_is_clear_for(int process)
{
    return !backlog_for[process];
}

bool outbox_is_empty(void)
{
    return list_is_empty(&backlogs);
}

void ask_to_read_inbox(int process)
{
    struct process *peer = process_at(process);
    if (!load_acquire32(&peer->inbox_wanted))
        store_release32(&peer->inbox_wanted, true);
}

static void drop_outgoing(struct outgoing *outgoing)
{
    list_remove(&outgoing->link);
    free(outgoing);
    p2p_counters.queued_packets--;
}

static bool work_off(struct backlog *backlog)
{
    bool advanced = false;
    LIST_EACH (link, &backlog->queue) {
        struct outgoing *outgoing = CONTAINER_OF(link, struct outgoing, link);
        if (!inbox_has_room(&process_at(backlog->process)->inbox)) {
            ask_to_read_inbox(backlog->process);
            return advanced;
        }
        advanced = true;
        if (!outgoing->attempt(outgoing))
            return true;
        drop_outgoing(outgoing);
    }
    backlog_for[backlog->process] = NULL;
    list_remove(&backlog->link);
    free(backlog);
    pending_work--;
    return true;
}

static bool advance_backlogs(void)
{
    bool advanced = false;
    LIST_EACH (link, &backlogs)
        advanced |= work_off(CONTAINER_OF(link, struct backlog, link));
    return advanced;
}

/* Asks to be woken when there is room. */
static bool all_inboxes_still_full(void)
{
    /* First, so that an owner that sees room_wanted also finds us. */
    store_release32(&self->wants_room, !list_is_empty(&backlogs));
    LIST_EACH (link, &backlogs) {
        struct process *peer = process_at(CONTAINER_OF(link, struct backlog, link)->process);
        store_release32(&peer->room_wanted, true);
        /* Between our asking and our look at the inbox. Pairs with outbox_wake_senders: either the
         * owner sees that we ask, or we see its room. */
        full_fence();
        if (inbox_has_room(&peer->inbox))
            return false;
    }
    return true;
}

void outbox_wake_senders(bool all)
{
    static int last_woken;
    full_fence(); /* between making room and looking who asks; pairs with all_inboxes_still_full */
    /* Cleared before the search, so that a request made during it survives. */
    if (LIKELY(!load_acquire32(&self->room_wanted)) ||
        !compare_swap32(&self->room_wanted, true, false))
        return;
    int processes = (int)load_acquire32(&job->process_count);
    for (int turn = 1; turn <= processes; turn++) {
        struct process *sender = process_at((last_woken + turn) % processes);
        if (!load_acquire32(&sender->wants_room) ||
            doorbell_state(load_acquire32(&sender->doorbell)) == AWAKE)
            continue;
        doorbell_ring(sender);
        if (!all) {
            last_woken = sender->index;
            store_release32(&self->room_wanted, true); /* there may be more */
            return;
        }
    }
}

struct outgoing *outbox_run(struct outgoing *outgoing)
{
    static struct progress_hook hook = {.advance = advance_backlogs,
                                        .may_sleep = all_inboxes_still_full};
    struct backlog *backlog = backlog_for[outgoing->process];
    if (LIKELY(!backlog)) {
        if (LIKELY(outgoing->attempt(outgoing)))
            return NULL;
        backlog = backlog_for[outgoing->process] = allocate(1, sizeof *backlog);
        backlog->process = outgoing->process;
        list_init(&backlog->queue);
        list_append(&backlogs, &backlog->link);
        progress_add(&hook);
        pending_work++;
    }
    struct outgoing *copy = duplicate(outgoing, 1, sizeof *outgoing);
    list_append(&backlog->queue, &copy->link);
    p2p_counters.queued_packets++;
    /* A receiver that waits in MPI and yet leaves its inbox full has no core. If it needs ours, it
     * would get one inbox in each time slice, and the backlog would grow for ever. */
    if (++backlog->added % PACKETS_PER_YIELD == 0 &&
        load_acquire32(&process_at(backlog->process)->is_waiting))
        sched_yield();
    return copy;
}

static bool attempt_packet(struct outgoing *outgoing)
{
    return post_packet(outgoing->process, &outgoing->packet);
}

void outbox_post(int process, struct packet packet)
{
    outbox_run(&(struct outgoing){.attempt = attempt_packet, .process = process, .packet = packet});
}

void outbox_withdraw(struct transfer *send)
{
    ASSERT(send->queued->transfer == send);
    drop_outgoing(send->queued);
    send->queued = NULL;
}
