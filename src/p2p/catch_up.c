/* How far a call that need not wait reads its inbox. */
#include "src/p2p/catch_up.h"

#include "src/p2p/protocol.h"

/* A rank that has received a message within this many calls counts as reading its inbox anyway. */
#define RECENT_CALLS 8

unsigned calls_since_delivery;

/* A full inbox is what slows a sender that runs ahead of its receiver. So a rank that is receiving
 * does not empty it into the unexpected queue. */
void catch_up(void)
{
    unsigned calls = calls_since_delivery;
    bool is_receiving = calls < RECENT_CALLS;
    for (int round = 0; round < INBOX_SLOTS && (pending_work || !is_receiving); round++) {
        uint64_t unexpected = p2p_counters.unexpected_messages;
        if (!progress()) {
            /* Senders ask after they have posted, so look again after clearing. */
            if (load_acquire32(&self->inbox_wanted) &&
                compare_swap32(&self->inbox_wanted, true, false) && !inbox_is_empty(&self->inbox))
                store_release32(&self->inbox_wanted, true);
            break;
        }
        if (is_receiving && p2p_counters.unexpected_messages > unexpected)
            break;
        take_turns();
    }
    calls_since_delivery = calls + is_receiving;
}

void ask_to_read_inbox(int process)
{
    struct process *peer = process_at(process);
    if (!load_acquire32(&peer->inbox_wanted))
        store_release32(&peer->inbox_wanted, true);
}
