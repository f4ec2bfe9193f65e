/* A new receive looks in the unexpected queue, and a new message looks in the posted queue. If it
 * finds no partner there, it joins its own queue. So no entries of the two ever match each other,
 * unless a gate holds them apart. */
#include "src/p2p/receive.h"

#include "src/p2p/history.h"
#include "src/p2p/rendezvous.h"
#include "src/p2p/status.h"

unsigned calls_since_delivery;
struct history history;

static inline void remember(const struct transfer *receive)
{
    history.from[receive->process].count++;
    history.from[receive->process].latest = receive->sender_site;
    history_note_buffer(receive->site, receive->buffer.base,
                        MIN(receive->message_bytes, buffer_bytes(&receive->buffer)));
}

static inline void deliver(struct transfer *receive, const struct packet *message)
{
    calls_since_delivery = 0;
    receive->matched = true;
    receive->peer = message->envelope.source;
    receive->tag = message->envelope.tag;
    receive->process = expected_process = message->process;
    receive->sender_site = message->site;
    receive->message_bytes = packet_bytes(message);
    if (is_users_context(message->envelope.context))
        remember(receive);
    NOTIFY(message_matched, receive, message);
    if (UNLIKELY(message->kind == PACKET_RTS)) {
        rendezvous_accept(receive, message);
        return;
    }
    size_t room = buffer_bytes(&receive->buffer);
    unload_payload(message, &receive->buffer, 0, MIN(receive->message_bytes, room),
                   receive->footprint);
    transfer_finish(receive);
}

static inline void deliver_unexpected(struct transfer *receive, struct message *message)
{
    message_take(message);
    deliver(receive, &message->packet);
    message_free(message);
}

/* The sender that has just been heard from is no reason to go on spinning. */
static void expect_oldest_receive(void)
{
    struct transfer *oldest = CONTAINER_OF(match_next(&posted_queue, NULL), struct transfer, entry);
    if (oldest->peer >= 0)
        expect_rank(oldest->context, oldest->peer);
}

void receive_arrival(const struct packet *packet)
{
    if (UNLIKELY(gate)) {
        gate->message_queued(unexpected_add(packet));
        return;
    }
    struct match_entry *entry = match_find(&posted_queue, &packet->envelope);
    if (entry) {
        match_remove(&posted_queue, entry);
        deliver(CONTAINER_OF(entry, struct transfer, entry), packet);
        if (posted_queue.length && job_is_crowded())
            expect_oldest_receive();
    } else {
        unexpected_add(packet);
    }
}

void receive_match(struct transfer *receive, struct message *message)
{
    ASSERT(!receive->matched &&
           match_find(&posted_queue, &message->entry.envelope) == &receive->entry);
    match_remove(&posted_queue, &receive->entry);
    deliver_unexpected(receive, message);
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
    receive->message_bytes = receive->footprint = 0;
    receive->site = current_site();
    receive->when_done = NULL;
    NOTIFY(transfer_begins, receive);
}

void receive_block_start(struct transfer *receive, const struct buffer *buffer, int source, int tag,
                         const struct context *context, size_t footprint)
{
    prepare(receive, buffer, source, tag, context);
    receive->footprint = footprint;
    if (UNLIKELY(source == MPI_PROC_NULL)) {
        receive->tag = MPI_ANY_TAG;
        receive->done = true;
        return;
    }
    pending_work++;
    if (UNLIKELY(gate)) {
        match_append(&posted_queue, &receive->entry);
        gate->receive_posted(receive);
        return;
    }
    struct message *message = unexpected_find(&receive->entry.envelope);
    if (source >= 0)
        expect_rank(context, source);
    if (message)
        deliver_unexpected(receive, message);
    else
        match_append(&posted_queue, &receive->entry);
}

void message_receive_start(struct transfer *receive, const struct buffer *buffer,
                           struct message *message, const struct context *context)
{
    prepare(receive, buffer, message->packet.envelope.source, message->packet.envelope.tag,
            context);
    pending_work++;
    deliver(receive, &message->packet);
    message_free(message);
}

static COLD int refuse_truncation(const struct transfer *receive)
{
    const struct buffer *buffer = &receive->buffer;
    bool is_renumbered = receive->process != world_of(self)->first_process + receive->peer;
    record_error(MPI_ERR_TRUNCATE,
                 "the message from rank %d%s has %zu bytes, but the receive has room for only %zu "
                 "(%lld x %s)",
                 receive->peer, is_renumbered ? " of that communicator" : "",
                 receive->message_bytes, buffer_bytes(buffer), (long long)buffer->count,
                 object_label(&buffer->type->object));
    error_suspect(MISTAKE_SHORT_RECEIVE);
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

static bool probe_finds_message(void *pattern)
{
    return unexpected_find(pattern);
}

struct message *message_probe(int source, int tag, const struct context *context, bool wait)
{
    if (UNLIKELY(gate))
        return gate->probe(source, tag, context, wait);
    struct envelope pattern = {context->id, source, tag};
    expect_rank(context, source);
    struct message *message = unexpected_find(&pattern);
    if (!message && !wait)
        return poll_for(WAIT_PROBE, probe_finds_message, &pattern) ? unexpected_find(&pattern)
                                                                   : NULL;
    /* Another thread may take the message before this one has the lock again. */
    while (!message) {
        wait_until(WAIT_PROBE, probe_finds_message, &pattern);
        message = unexpected_find(&pattern);
    }
    return message;
}

void message_status(const struct message *message, MPI_Status *status)
{
    const struct packet *packet = &message->packet;
    status_fill(status, packet->envelope.source, packet->envelope.tag,
                (MPI_Count)packet_bytes(packet));
}
