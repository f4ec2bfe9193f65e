/* Reading the inbox, and giving each packet to its protocol. */
#include "src/p2p/progress.h"

#include "src/base/settings.h"
#include "src/p2p/cancel.h"
#include "src/p2p/outbox.h"
#include "src/p2p/receive.h"
#include "src/p2p/rendezvous.h"
#include "src/p2p/send_buffer.h"

/* Senders that sleep for room are offered it a batch of slots at a time. */
#define SLOTS_PER_WAKE_UP (INBOX_SLOTS / 4)

/* A rank that has received a message within this many calls counts as reading its inbox anyway. */
#define RECENT_CALLS 8

/* Enough for a message from each neighbour in a halo exchange. */
#define EAGER_LEFT_UNREAD 8

/* In a crowded job, one sender can fill the inbox, and the others would only take the receiver's
 * turns on its core. So they are woken one by one: for each inboxful, or when it has run dry. */
static void offer_room(void)
{
    if (!job_is_crowded() || self->inbox.consumed % INBOX_SLOTS == 0)
        outbox_wake_senders(!job_is_crowded());
}

/* One packet at a time: a wait that is over leaves the rest in the inbox, whose filling up is what
 * slows a sender that runs ahead. */
static bool read_inbox(void)
{
    const struct slot *slot = inbox_peek(&self->inbox);
    if (!slot) {
        static unsigned dry_polls;
        if (UNLIKELY(load_acquire32(&self->room_wanted)) &&
            (!expected_process_runs() || ++dry_polls % INBOX_SLOTS == 0))
            outbox_wake_senders(false);
        return false;
    }
    /* Out of the inbox first: a long copy lets other threads in, which read on. */
    struct packet packet = *(const struct packet *)slot;
    if (UNLIKELY(inbox_consume(&self->inbox) % SLOTS_PER_WAKE_UP == 0))
        offer_room();
    if (LIKELY(packet_starts_message(&packet)))
        receive_arrival(&packet);
    else if (packet.kind == PACKET_CANCEL || packet.kind == PACKET_CANCELLED)
        cancel_handle(&packet);
    else
        rendezvous_handle(&packet);
    return true;
}

static bool nothing_is_on_its_way(void)
{
    if (!inbox_is_empty(&self->inbox))
        return false;
    outbox_wake_senders(true);
    return true;
}

void p2p_init(void)
{
    static struct progress_hook hook = {.advance = read_inbox, .may_sleep = nothing_is_on_its_way};
    progress_add(&hook);
    size_t fair_share = MIN(job->memory, heap_limit()) / 4 / (size_t)world_of(self)->size;
    unexpected_budget = MIN((size_t)settings.unmatched_budget, fair_share);
}

static bool all_has_left(void *unused)
{
    (void)unused;
    return outbox_is_empty() && (!gate || gate->is_empty());
}

void p2p_flush(void)
{
    send_copies_drain();
    wait_until(WAIT_OTHER, all_has_left, NULL);
}

static bool call_has_posted_receive(void)
{
    const struct link *newest = posted_queue.recent.previous;
    return newest != &posted_queue.recent &&
           CONTAINER_OF(newest, struct transfer, entry.link)->site == current_site();
}

/* No sender waits for an eager message to be read. In an exchange, reading it in MPI_Irecv would
 * put this rank's own sends off, and the two sides would take turns where they can work at once. */
static bool nobody_waits_for_progress(void)
{
    if (pending_work != posted_queue.length || load_acquire32(&self->inbox_wanted))
        return false;
    for (int place = 0; place <= EAGER_LEFT_UNREAD; place++) {
        const struct packet *packet = (const struct packet *)inbox_peek_at(&self->inbox, place);
        if (!packet)
            return true;
        if (!packet_starts_message(packet) || packet->kind == PACKET_RTS)
            break;
    }
    return false;
}

/* A full inbox is what slows a sender that runs ahead of its receiver. So a rank that is receiving
 * does not empty it into the unexpected queue. */
void catch_up(void)
{
    unsigned calls = calls_since_delivery;
    bool is_receiving = calls < RECENT_CALLS;
    int rounds = call_has_posted_receive() && nobody_waits_for_progress() ? 0 : INBOX_SLOTS;
    for (int round = 0; round < rounds && (pending_work || !is_receiving); round++) {
        /* In an exchange, both sides would else copy through the kernel, each in its MPI_Isend. */
        const struct slot *next = inbox_peek(&self->inbox);
        if (next && rendezvous_is_early((const struct packet *)next))
            break;
        uint64_t unexpected = unexpected_queue.length;
        if (!progress()) {
            /* Senders ask after they have posted, so look again after clearing. */
            if (load_acquire32(&self->inbox_wanted) &&
                compare_swap32(&self->inbox_wanted, true, false) && !inbox_is_empty(&self->inbox))
                store_release32(&self->inbox_wanted, true);
            break;
        }
        if (is_receiving && unexpected_queue.length > unexpected)
            break;
        take_turns();
    }
    calls_since_delivery = calls + is_receiving;
    rendezvous_call_ends();
    if (UNLIKELY(threads_multiple) && pending_work)
        note_poll();
}
