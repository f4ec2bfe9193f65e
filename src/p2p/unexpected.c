/* Keeping, finding and dropping unexpected messages. unexpected.h has the rules. */
#include "src/p2p/unexpected.h"

#include "src/base/spares.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

size_t unexpected_budget;

/* Saves malloc in the usual case that a message comes just before its receive. */
DEFINE_SPARES(spare_messages, sizeof(struct message))

static size_t memory_held_by(const struct packet *message)
{
    bool has_cell = !packet_is_inline(message) && message->cell;
    return sizeof(struct message) +
           (has_cell ? cell_class_bytes(cell_class(bytes_in_cell(message))) : 0);
}

static void budget_charge(const struct packet *message)
{
    p2p_counters.unexpected_bytes += memory_held_by(message);
    if (UNLIKELY(p2p_counters.unexpected_bytes > unexpected_budget) &&
        !load_acquire32(&self->congested))
        store_release32(&self->congested, true);
}

static void budget_refund(const struct packet *message)
{
    ASSERT(p2p_counters.unexpected_bytes >= memory_held_by(message));
    p2p_counters.unexpected_bytes -= memory_held_by(message);
    if (UNLIKELY(load_acquire32(&self->congested)) &&
        p2p_counters.unexpected_bytes <= unexpected_budget / 2)
        store_release32(&self->congested, false);
}

/* Each RTS of the queue is also in this search tree, where a cancellation finds its own. */
static void *cancellable;

static int compare_senders(const void *left, const void *right)
{
    const struct packet *a = left, *b = right;
    uintptr_t first = (uintptr_t)a->sender, second = (uintptr_t)b->sender;
    return first == second ? a->process - b->process : first < second ? -1 : 1;
}

struct message *unexpected_add(const struct packet *packet)
{
    struct message *message = spare_take(&spare_messages);
    memcpy(&message->packet, packet, SLOT_BYTES);
    message->entry.envelope = packet->envelope;
    match_append(&unexpected_queue, &message->entry);
    budget_charge(packet);
    if (packet->kind == PACKET_RTS && !tsearch(&message->packet, &cancellable, compare_senders))
        die("out of memory for a message");
    return message;
}

void message_take(struct message *message)
{
    match_remove(&unexpected_queue, &message->entry);
    budget_refund(&message->packet);
    if (message->packet.kind == PACKET_RTS)
        tdelete(&message->packet, &cancellable, compare_senders);
}

void message_free(struct message *message)
{
    spare_give_back(&spare_messages, message);
}

static void discard(struct message *message)
{
    const struct packet *packet = &message->packet;
    struct buffer nowhere = byte_buffer(NULL, 0);
    message_take(message);
    if (!packet_is_inline(packet) && packet->cell)
        unload_payload(packet, &nowhere, 0, 0, 0);
    message_free(message);
}

bool unexpected_cancel(const struct packet *cancel)
{
    struct packet **rts = tfind(cancel, &cancellable, compare_senders);
    bool found = rts;
    if (found)
        discard(CONTAINER_OF(*rts, struct message, packet));
    return found;
}

void unexpected_discard(uint64_t first_kept_id)
{
    for (struct match_entry *entry, *kept = NULL; (entry = match_next(&unexpected_queue, kept));)
        if (entry->envelope.context < first_kept_id)
            discard(CONTAINER_OF(entry, struct message, entry));
        else
            kept = entry;
}
