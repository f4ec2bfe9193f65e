/* Reading the inbox, and bringing messages and receives together. */
#include "instruments/schedule/network.h"
#include "src/base/settings.h"
#include "src/p2p/status.h"

#include <search.h>
#include <stdlib.h>

/* Senders that sleep for room are woken a batch of slots at a time. */
#define SLOTS_PER_WAKE_UP (INBOX_SLOTS / 4)
#define SPARE_MESSAGES 64

bool (*p2p_holds)(const struct packet *packet);

size_t unexpected_budget;

/* Saves malloc in the usual case that a message comes just before its receive. */
static struct message *spare_messages[SPARE_MESSAGES];
static int spare_count;

static void *note_of(const struct packet *message)
{
    bool has_cell = message->kind != PACKET_INLINE && message->cell;
    return has_cell ? ((struct cell *)shared_at(message->cell))->note : NULL;
}

static inline void deliver(struct transfer *receive, const struct packet *message)
{
    calls_since_delivery = 0;
    receive->matched = true;
    receive->peer = message->envelope.source;
    receive->tag = message->envelope.tag;
    receive->process = message->process;
    receive->sender_site = message->site;
    receive->message_bytes = packet_bytes(message);
    if (UNLIKELY(p2p_listener))
        p2p_listener->matched(receive);
    if (UNLIKELY(p2p_observer))
        p2p_observer->matched(receive, message, note_of(message));
    if (UNLIKELY(message->kind == PACKET_RTS)) {
        accept_offer(receive, message);
        return;
    }
    size_t room = buffer_bytes(&receive->buffer);
    unload_payload(message, &receive->buffer, 0, MIN(receive->message_bytes, room));
    transfer_finish(receive);
}

/* ---- Messages that wait for their receives ---- */

static size_t memory_held_by(const struct packet *message)
{
    bool has_cell = message->kind == PACKET_CELL;
    return sizeof(struct message) + (has_cell ? cell_class_bytes(cell_class(message->bytes)) : 0);
}

void budget_charge(const struct packet *message)
{
    p2p_counters.unexpected_bytes += memory_held_by(message);
    if (UNLIKELY(p2p_counters.unexpected_bytes > unexpected_budget) &&
        !load_acquire32(&self->congested))
        store_release32(&self->congested, true);
}

void budget_refund(const struct packet *message)
{
    p2p_counters.unexpected_bytes -= memory_held_by(message);
    if (UNLIKELY(load_acquire32(&self->congested)) &&
        p2p_counters.unexpected_bytes <= unexpected_budget / 2)
        store_release32(&self->congested, false);
}

/* The unmatched offers, in a search tree where a cancellation finds its own. */
static void *offers;

static int compare_offers(const void *left, const void *right)
{
    const struct packet *a = left, *b = right;
    uintptr_t first = (uintptr_t)a->sender, second = (uintptr_t)b->sender;
    return first == second ? a->process - b->process : first < second ? -1 : 1;
}

static void keep_unexpected(const struct packet *packet)
{
    struct message *message =
        spare_count ? spare_messages[--spare_count] : allocate(1, sizeof *message);
    memcpy(&message->packet, packet, SLOT_BYTES);
    message->entry.envelope = packet->envelope;
    match_append(&unexpected_queue, &message->entry);
    p2p_counters.unexpected_messages++;
    budget_charge(packet);
    if (packet->kind == PACKET_RTS && !tsearch(&message->packet, &offers, compare_offers))
        die("out of memory for a message");
}

void message_take(struct message *message)
{
    match_remove(&unexpected_queue, &message->entry);
    p2p_counters.unexpected_messages--;
    budget_refund(&message->packet);
    if (message->packet.kind == PACKET_RTS)
        tdelete(&message->packet, &offers, compare_offers);
}

static void free_message(struct message *message)
{
    if (spare_count < SPARE_MESSAGES)
        spare_messages[spare_count++] = message;
    else
        free(message);
}

static void discard(struct message *message)
{
    const struct packet *packet = &message->packet;
    struct buffer nowhere = byte_buffer(NULL, 0);
    message_take(message);
    if (packet->kind == PACKET_CELL)
        unload_payload(packet, &nowhere, 0, 0);
    else if (packet->kind == PACKET_RTS && packet->cell)
        cell_give_back(packet->cell, rts_cell_bytes(packet));
    free_message(message);
}

bool drop_offer(const struct packet *cancel)
{
    struct packet **offer = tfind(cancel, &offers, compare_offers);
    bool found = offer;
    if (found)
        discard(CONTAINER_OF(*offer, struct message, packet));
    return found;
}

static struct message *find_message(const struct envelope *pattern)
{
    if (match_queue_is_empty(&unexpected_queue))
        return NULL;
    struct match_entry *entry = match_find(&unexpected_queue, pattern);
    return entry ? CONTAINER_OF(entry, struct message, entry) : NULL;
}

/* ---- The inbox ---- */

static void handle_message(const struct packet *message)
{
    struct match_entry *entry = match_find(&posted_queue, &message->envelope);
    if (!entry) {
        keep_unexpected(message);
        return;
    }
    match_remove(&posted_queue, entry);
    p2p_counters.posted_receives--;
    deliver(CONTAINER_OF(entry, struct transfer, entry), message);
}

void handle_packet(const struct packet *packet)
{
    if (UNLIKELY(p2p_holds) && p2p_holds(packet))
        return;
    if (LIKELY(packet->kind <= PACKET_RTS))
        handle_message(packet);
    else
        handle_follow_up(packet);
}

static inline void release_slot(void)
{
    if (UNLIKELY(inbox_consume(&self->inbox) % SLOTS_PER_WAKE_UP == 0))
        outbox_wake_senders();
}

/* One packet at a time: a wait that is over leaves the rest in the inbox, whose filling up is what
 * slows a sender that runs ahead. */
static bool read_inbox(void)
{
    const struct packet *packet = (const struct packet *)inbox_peek(&self->inbox);
    if (!packet)
        return false;
    if (LIKELY(!network_is_slow) || !network_holds(packet))
        handle_packet(packet);
    release_slot();
    return true;
}

static bool nothing_is_on_its_way(void)
{
    return inbox_is_empty(&self->inbox);
}

void p2p_init(void)
{
    static struct progress_hook hook = {.advance = read_inbox, .may_sleep = nothing_is_on_its_way};
    progress_add(&hook);
    network_init();
    size_t fair_share = MIN(job->memory, heap_limit()) / 4 / (size_t)world_of(self)->size;
    unexpected_budget = MIN((size_t)settings.unmatched_budget, fair_share);
}

void p2p_finalize(uint64_t first_kept_id)
{
    for (struct match_entry *entry, *kept = NULL; (entry = match_next(&unexpected_queue, kept));)
        if (entry->envelope.context < first_kept_id)
            discard(CONTAINER_OF(entry, struct message, entry));
        else
            kept = entry;
}

/* So that a leak checker shows none of ours. */
__attribute__((destructor)) static void free_spare_messages(void)
{
    while (spare_count && !this_thread.call)
        free(spare_messages[--spare_count]);
}

/* ---- Receives ---- */

static inline void prepare(struct transfer *receive, const struct buffer *buffer, int source,
                           int tag, const struct context *context)
{
    receive->entry.envelope = (struct envelope){context->id, source, tag};
    receive->buffer = *buffer;
    receive->context = context;
    receive->peer = source;
    receive->tag = tag;
    receive->is_send = receive->matched = receive->cancelled = receive->done = false;
    receive->message_bytes = 0;
    receive->site = current_site();
    receive->when_done = NULL;
    if (UNLIKELY(p2p_observer))
        p2p_observer->starting(receive, SEND_STANDARD);
}

void receive_start(struct transfer *receive, const struct buffer *buffer, int source, int tag,
                   const struct context *context)
{
    prepare(receive, buffer, source, tag, context);
    if (UNLIKELY(source == MPI_PROC_NULL)) {
        receive->tag = MPI_ANY_TAG;
        receive->done = true;
        return;
    }
    pending_work++;
    struct message *message = find_message(&receive->entry.envelope);
    if (message) {
        message_take(message);
        deliver(receive, &message->packet);
        free_message(message);
    } else {
        match_append(&posted_queue, &receive->entry);
        p2p_counters.posted_receives++;
    }
}

void message_receive_start(struct transfer *receive, const struct buffer *buffer,
                           struct message *message, const struct context *context)
{
    prepare(receive, buffer, message->packet.envelope.source, message->packet.envelope.tag,
            context);
    pending_work++;
    deliver(receive, &message->packet);
    free_message(message);
}

bool transfer_is_done(void *transfer)
{
    return ((const struct transfer *)transfer)->done;
}

void transfer_wait(struct transfer *transfer)
{
    if (!transfer->done)
        wait_until(transfer_is_done, transfer);
}

static COLD int refuse_truncation(const struct transfer *receive)
{
    const struct buffer *buffer = &receive->buffer;
    record_error(MPI_ERR_TRUNCATE,
                 "the message from rank %d has %zu bytes, but the receive has room for only %zu "
                 "(%lld x %s)",
                 receive->peer, receive->message_bytes, buffer_bytes(buffer),
                 (long long)buffer->count, object_label(&buffer->type->object));
    if (receive->site != current_site())
        error_relate("the receive was started by", THIS_PROCESS, receive->site);
    error_relate("the message was sent by", receive->process, receive->sender_site);
    return MPI_ERR_TRUNCATE;
}

int transfer_result(const struct transfer *transfer, MPI_Status *status)
{
    if (transfer->is_send || UNLIKELY(transfer->cancelled)) {
        status_fill_empty(status);
        if (status != MPI_STATUS_IGNORE)
            status->MPI_internal[STATUS_CANCELLED] = transfer->cancelled;
        return MPI_SUCCESS;
    }
    size_t room = buffer_bytes(&transfer->buffer);
    status_fill(status, transfer->peer, transfer->tag,
                (MPI_Count)MIN(transfer->message_bytes, room));
    return LIKELY(transfer->message_bytes <= room) ? MPI_SUCCESS : refuse_truncation(transfer);
}

int receive_and_wait(const struct buffer *buffer, int source, int tag,
                     const struct context *context, MPI_Status *status)
{
    struct transfer receive;
    receive_start(&receive, buffer, source, tag, context);
    transfer_wait(&receive);
    // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): a match has taken it off its queue
    return transfer_result(&receive, status);
}

/* ---- Probes ---- */

bool probe_finds_message(void *pattern)
{
    return find_message(pattern);
}

struct message *message_probe(int source, int tag, const struct context *context, bool wait)
{
    struct envelope pattern = {context->id, source, tag};
    struct message *message = find_message(&pattern);
    if (!message && !wait)
        return poll_for(probe_finds_message, &pattern) ? find_message(&pattern) : NULL;
    /* Another thread may take the message before this one has the lock again. */
    while (!message) {
        wait_until(probe_finds_message, &pattern);
        message = find_message(&pattern);
    }
    return message;
}

void message_status(const struct message *message, MPI_Status *status)
{
    const struct packet *packet = &message->packet;
    status_fill(status, packet->envelope.source, packet->envelope.tag,
                (MPI_Count)packet_bytes(packet));
}
