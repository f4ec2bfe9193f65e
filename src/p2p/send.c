/* Starting a send. A small message is eager: its payload goes with it, and the send is done. A
 * large or synchronous one only asks to send, and goes on in rendezvous.c. */
#include "src/p2p/eager.h"
#include "src/p2p/outbox.h"
#include "src/p2p/rendezvous.h"
#include "src/p2p/send_buffer.h"

struct link pending_sends = EMPTY_LIST(pending_sends);

bool send_now(const struct buffer *buffer, int dest, int tag, const struct context *context)
{
    if (UNLIKELY(dest == MPI_PROC_NULL))
        return true;
    int process = context->processes[dest];
    size_t bytes = buffer_bytes(buffer);
    /* It must not overtake what waits in the outbox. */
    if (UNLIKELY(!may_be_eager(process, bytes) || !outbox_is_clear_for(process) ||
                 policies.messages_carry_notes))
        return false;

    struct packet packet = {.envelope = {context->id, context->rank, tag}, .site = current_site()};
    if (UNLIKELY(eager_post(process, &packet, buffer, NULL) != EAGER_POSTED))
        return false;
    NOTIFY(sent_at_once, process, &packet.envelope, bytes);
    return true;
}

/* The protocol is chosen only now, since the receiver's state may change while a send is queued. */
static bool attempt_send(struct outgoing *outgoing)
{
    struct transfer *send = outgoing->transfer;
    if (!inbox_has_room(&process_at(send->process)->inbox))
        return false;
    if (send->mode == SEND_SYNCHRONOUS || !may_be_eager(send->process, send->message_bytes) ||
        (policies.never_buffer && is_users_context(send->context->id) &&
         !site_is_exempt(send->site)))
        return rendezvous_post_rts(send);

    struct packet packet = {.envelope = send->entry.envelope, .site = send->site};
    enum eager_outcome outcome = eager_post(send->process, &packet, &send->buffer, send);
    if (outcome != EAGER_POSTED)
        return outcome == EAGER_NO_CELL && rendezvous_post_rts(send);
    send->queued = NULL;
    if (!pace || !pace->holds_transfer(send))
        transfer_finish(send);
    return true;
}

void send_start(struct transfer *send, const struct buffer *buffer, int dest, int tag,
                const struct context *context, enum send_mode mode)
{
    ASSERT(dest == MPI_PROC_NULL || (dest >= 0 && dest < context->size));
    send->buffer = *buffer;
    send->context = context;
    send->peer = dest;
    send->tag = tag;
    send->mode = mode;
    send->is_send = true;
    send->matched = send->cancelled = false;
    send->message_bytes = send->uncounted = buffer_bytes(buffer);
    send->site = current_site();
    send->when_done = NULL;
    send->done =
        dest == MPI_PROC_NULL || (mode != SEND_SYNCHRONOUS && send_now(buffer, dest, tag, context));
    if (UNLIKELY(policies.always_buffer) && !send->done && mode == SEND_STANDARD &&
        !may_be_eager(context->processes[dest], send->message_bytes))
        send->done = send_copy(buffer, dest, tag, context);
    if (send->done)
        return;

    send->process = expected_process = context->processes[dest];
    send->entry.envelope = (struct envelope){context->id, context->rank, tag};
    NOTIFY(transfer_begins, send);
    list_append(&pending_sends, &send->entry.link);
    pending_work++;
    send->queued = outbox_run(
        &(struct outgoing){.attempt = attempt_send, .process = send->process, .transfer = send});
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
