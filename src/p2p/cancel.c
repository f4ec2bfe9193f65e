/* A receive can be cancelled until it is matched, and a send until then too, unless it was eager.
 * Once a send's RTS has left, only the receiver knows which came first, so it is asked. */
#include "src/p2p/cancel.h"

#include "src/p2p/outbox.h"
#include "src/p2p/unexpected.h"

static void finish_cancelled(struct transfer *transfer)
{
    transfer->cancelled = true;
    if (transfer->is_send)
        NOTIFY(send_cancelled, transfer);
    transfer_finish(transfer);
}

static bool attempt_question(struct outgoing *outgoing)
{
    bool posted = post_packet(outgoing->process, &outgoing->packet);
    ask_to_read_inbox(outgoing->process);
    return posted;
}

void transfer_cancel(struct transfer *transfer)
{
    if (gate)
        gate->prepare_cancel(transfer);
    if (transfer->done || transfer->matched)
        return;
    if (!transfer->is_send) {
        match_remove(&posted_queue, &transfer->entry);
        finish_cancelled(transfer);
        if (gate)
            gate->entry_cancelled();
    } else if (transfer->queued) {
        outbox_withdraw(transfer);
        finish_cancelled(transfer);
    } else {
        outbox_run(&(struct outgoing){.attempt = attempt_question,
                                      .process = transfer->process,
                                      .packet = {.kind = PACKET_CANCEL, .sender = transfer}});
    }
}

void cancel_handle(const struct packet *packet)
{
    if (packet->kind == PACKET_CANCELLED) {
        finish_cancelled(packet->sender);
    } else if (unexpected_cancel(packet)) {
        outbox_post(packet->process,
                    (struct packet){.kind = PACKET_CANCELLED, .sender = packet->sender});
        if (gate)
            gate->entry_cancelled();
    }
}
