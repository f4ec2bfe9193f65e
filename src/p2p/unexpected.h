/* The unexpected queue: messages that have arrived before their receives.
 *
 * Their payloads take memory. A process that holds more than its budget marks itself as
 * congested, and until it has caught up, senders use the rendezvous for any size, and send
 * nothing ahead.
 */
#ifndef CHALK_P2P_UNEXPECTED_H
#define CHALK_P2P_UNEXPECTED_H

#include "src/p2p/packet.h"

struct message {
    struct match_entry entry;
    struct packet packet;
    uint64_t note; /* the gate's; see seam.h */
};

struct message *unexpected_add(const struct packet *packet);

/* The oldest that matches, or null. It stays in the queue. */
static inline struct message *unexpected_find(const struct envelope *pattern)
{
    if (unexpected_queue.length == 0)
        return NULL;
    struct match_entry *entry = match_find(&unexpected_queue, pattern);
    return entry ? CONTAINER_OF(entry, struct message, entry) : NULL;
}

/* For one that message_take has taken out of the queue, once its packet has been dealt with. */
void message_free(struct message *message);

/* Drops the RTS that a PACKET_CANCEL names. False if a receive has matched it already. */
bool unexpected_cancel(const struct packet *cancel);

/* Drops the messages of contexts with ids below this one. */
void unexpected_discard(uint64_t first_kept_id);

#endif
