/* Starting a send. A small payload rides in the receiver's inbox slot and a middle one in a cell,
 * and then the send is done. Any other message is only offered, and goes on in rendezvous.c. */
#include "instruments/schedule/network.h"
#include "src/base/settings.h"

struct link pending_sends = EMPTY_LIST(pending_sends);
struct p2p_counters p2p_counters;
const struct p2p_observer *p2p_observer;
const struct p2p_listener *p2p_listener;

static bool may_buffer(int process, size_t bytes)
{
    /* A limit of 0 means that nothing is buffered, not even an empty message. */
    return bytes <= (size_t)settings.eager_limit && settings.eager_limit &&
           !load_acquire32(&process_at(process)->congested);
}

bool send_now(const struct buffer *buffer, int dest, int tag, const struct context *context)
{
    if (UNLIKELY(dest == MPI_PROC_NULL))
        return true;
    int process = context->processes[dest];
    size_t bytes = buffer_bytes(buffer);
    if (UNLIKELY(!may_buffer(process, bytes) || !outbox_is_clear_for(process) || p2p_observer ||
                 network_is_slow))
        return false;

    struct packet packet = {.envelope = {context->id, context->rank, tag}, .site = current_site()};
    bool posted;
    if (bytes <= INLINE_BYTES) {
        packet.kind = PACKET_INLINE;
        posted = post_inline(process, &packet, buffer, 0, bytes);
    } else {
        packet.kind = PACKET_CELL;
        packet.bytes = bytes;
        packet.cell = cell_take(bytes);
        posted = packet.cell && post_cell(process, &packet, buffer, 0);
    }
    if (UNLIKELY(p2p_listener) && posted)
        p2p_listener->sent(process, &packet.envelope, bytes);
    return posted;
}

static void take_note(const struct transfer *send, shared_offset cell)
{
    if (p2p_observer)
        p2p_observer->sending(send, cell ? ((struct cell *)shared_at(cell))->note : NULL);
}

static bool post_offer(struct transfer *send, struct packet *packet)
{
    packet->kind = PACKET_RTS;
    packet->sender = send;
    packet->address = send->buffer.type->dense ? (uintptr_t)buffer_start(&send->buffer) : 0;
    packet->cell =
        p2p_observer ? cell_take(packet->bytes <= RTS_CELL_BYTES ? packet->bytes : 0) : 0;
    if (rts_cell_bytes(packet))
        buffer_pack(&send->buffer, 0, packet->bytes,
                    ((struct cell *)shared_at(packet->cell))->payload);
    take_note(send, packet->cell);
    if (post_packet(send->process, packet)) {
        send->queued = NULL;
        p2p_counters.cell_bytes += rts_cell_bytes(packet);
        return true;
    }
    if (packet->cell)
        cell_give_back(packet->cell, rts_cell_bytes(packet));
    return false;
}

/* The way is chosen only now, since the receiver's state may change while a message is queued. */
static bool attempt_message(struct outgoing *outgoing)
{
    struct transfer *send = outgoing->transfer;
    size_t bytes = send->message_bytes;
    struct packet packet = {.envelope = send->entry.envelope, .site = send->site, .bytes = bytes};
    if (!inbox_has_room(&process_at(send->process)->inbox))
        return false;
    if (send->synchronous || !may_buffer(send->process, bytes) ||
        (p2p_observer && is_users_context(send->context->id)))
        return post_offer(send, &packet);

    bool posted;
    if (bytes <= INLINE_BYTES && !p2p_observer) {
        packet.kind = PACKET_INLINE;
        posted = post_inline(send->process, &packet, &send->buffer, 0, bytes);
    } else if ((packet.cell = cell_take(bytes))) {
        packet.kind = PACKET_CELL;
        take_note(send, packet.cell);
        posted = post_cell(send->process, &packet, &send->buffer, 0);
    } else {
        return post_offer(send, &packet);
    }
    if (!posted)
        return false;
    send->queued = NULL;
    if (outgoing->packet.timing.due_ns)
        network_finish_at(send, outgoing->packet.timing.due_ns);
    else
        transfer_finish(send);
    return true;
}

void send_start(struct transfer *send, const struct buffer *buffer, int dest, int tag,
                const struct context *context, enum send_mode mode)
{
    send->buffer = *buffer;
    send->context = context;
    send->peer = dest;
    send->tag = tag;
    send->is_send = true;
    send->synchronous = mode == SEND_SYNCHRONOUS;
    send->matched = send->cancelled = false;
    send->message_bytes = send->uncounted = buffer_bytes(buffer);
    send->site = current_site();
    send->when_done = NULL;
    send->done =
        dest == MPI_PROC_NULL || (!send->synchronous && send_now(buffer, dest, tag, context));
    if (send->done)
        return;

    send->process = context->processes[dest];
    send->entry.envelope = (struct envelope){context->id, context->rank, tag};
    if (UNLIKELY(p2p_observer))
        p2p_observer->starting(send, mode);
    list_append(&pending_sends, &send->entry.link);
    pending_work++;
    if (UNLIKELY(p2p_listener))
        p2p_listener->sent(send->process, &send->entry.envelope, send->message_bytes);
    struct outgoing outgoing = {
        .attempt = attempt_message, .process = send->process, .transfer = send};
    if (UNLIKELY(network_is_slow) && send->process != self->index)
        outgoing.packet.timing.due_ns = network_book(send);
    send->queued = outbox_run(&outgoing);
}

void send_and_wait(const struct buffer *buffer, int dest, int tag, const struct context *context,
                   enum send_mode mode)
{
    if (LIKELY(mode == SEND_STANDARD && send_now(buffer, dest, tag, context)))
        return;
    struct transfer send;
    send_start(&send, buffer, dest, tag, context, mode);
    transfer_wait(&send);
}
