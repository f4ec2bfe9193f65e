/* Moving the payload of an offered message, once a receive has matched it.
 *
 * If the sender is at hand, the receiver pulls the payload: the sender streams it through cells,
 * and the two cores copy at once. Otherwise the receiver reads it straight from the sender's
 * memory, if it can. It also invites the sender to write the second half, and whoever gets to that
 * half first copies it. Each side counts the bytes that are accounted for, and is done when none
 * are left.
 */
#include "src/base/settings.h"
#include "src/p2p/protocol.h"
#include "src/shm/remote.h"

/* Below this, a second system call costs more than a second core saves. */
#define SMALLEST_SHARED_COPY ((size_t)64 * 1024)

/* From MPI_Isend to the wait that often follows at once. */
#define SENDER_PATIENCE_NS 1500

static void count_bytes(struct transfer *transfer, size_t bytes)
{
    transfer->uncounted -= bytes;
    if (transfer->uncounted == 0)
        transfer_finish(transfer);
}

/* A transfer counts bytes only once its peer has been told, so a finished one owes nothing. */
static bool attempt_notice(struct outgoing *outgoing)
{
    if (!post_packet(outgoing->process, &outgoing->packet))
        return false;
    if (outgoing->transfer)
        count_bytes(outgoing->transfer, outgoing->packet.bytes);
    return true;
}

static void notify(int process, struct packet packet, struct transfer *to_count)
{
    outbox_run(&(struct outgoing){
        .attempt = attempt_notice, .process = process, .transfer = to_count, .packet = packet});
}

/* The first of the two sides to ask gets the range. The second frees the cell. */
static bool claim_range(shared_offset claim)
{
    if (fetch_add(&((struct cell *)shared_at(claim))->progress, 1) == 0)
        return true;
    cell_give_back(claim, 0);
    return false;
}

/* ---- The receiver's side ---- */

static void report_taken(struct transfer *receive, const struct packet *offer, size_t bytes)
{
    notify(offer->process,
           (struct packet){.kind = PACKET_READ, .sender = offer->sender, .bytes = bytes}, receive);
}

/* With a claim, the sender may write the range itself, or find that we have taken it. */
static void pull(struct transfer *receive, const struct packet *offer, size_t from, size_t bytes,
                 shared_offset claim)
{
    notify(offer->process,
           (struct packet){.kind = PACKET_CTS,
                           .receiver = receive,
                           .sender = offer->sender,
                           .from = from,
                           .bytes = bytes,
                           .cell = claim,
                           .address = claim ? (uintptr_t)buffer_start(&receive->buffer) : 0},
           NULL);
}

static void read_range(struct transfer *receive, const struct packet *offer, size_t from,
                       size_t bytes)
{
    if (remote_read(offer->process, buffer_start(&receive->buffer) + from, offer->address + from,
                    bytes))
        report_taken(receive, offer, bytes);
    else
        pull(receive, offer, from, bytes, 0);
}

static void copy_once(struct transfer *receive, const struct packet *offer, size_t bytes)
{
    /* An observer relies on receive buffers changing only while their rank is in MPI. */
    bool worth_sharing = bytes >= SMALLEST_SHARED_COPY && !job_is_crowded() && !p2p_observer;
    shared_offset claim = worth_sharing ? cell_take(0) : 0;
    size_t half = claim ? ROUND_UP(bytes / 2, CACHE_LINE) : bytes;
    if (claim) {
        store_relaxed(&((struct cell *)shared_at(claim))->progress, 0);
        pull(receive, offer, half, bytes - half, claim);
    }
    read_range(receive, offer, 0, half);
    if (claim && claim_range(claim))
        read_range(receive, offer, half, bytes - half);
}

/* True if it has a core, and nothing better to do. Two copies through cells then beat the kernel's
 * one, which has to look up every page. */
static bool sender_is_at_hand(const struct process *sender)
{
    if (job_is_crowded())
        return false;
    for (uint64_t deadline = 0; !load_acquire32(&sender->is_waiting); cpu_relax()) {
        deadline = deadline ? deadline : now_ns() + SENDER_PATIENCE_NS;
        if (now_ns() > deadline)
            return false;
    }
    return doorbell_state(load_acquire32(&sender->doorbell)) == AWAKE;
}

static bool wants_single_copy(const struct transfer *receive, const struct packet *offer,
                              size_t bytes)
{
    return offer->address && receive->buffer.type->dense && remote_may_work(offer->process) &&
           (bytes >= (size_t)settings.single_copy_from ||
            !sender_is_at_hand(process_at(offer->process)));
}

void accept_offer(struct transfer *receive, const struct packet *offer)
{
    size_t wanted = MIN(offer->bytes, buffer_bytes(&receive->buffer));
    receive->uncounted = offer->bytes;
    if (rts_cell_bytes(offer)) {
        buffer_unpack(&receive->buffer, 0, wanted,
                      ((struct cell *)shared_at(offer->cell))->payload);
        wanted = 0;
    }
    if (offer->cell)
        cell_give_back(offer->cell, rts_cell_bytes(offer));
    if (wanted < offer->bytes || wanted == 0)
        report_taken(receive, offer, offer->bytes - wanted);
    if (wanted == 0)
        return;

    if (offer->process == self->index) {
        buffer_copy(&receive->buffer, &offer->sender->buffer, wanted);
        report_taken(receive, offer, wanted);
    } else if (wants_single_copy(receive, offer, wanted)) {
        copy_once(receive, offer, wanted);
    } else {
        pull(receive, offer, 0, wanted, 0);
    }
}

/* ---- The sender's side ---- */

/* The outgoing's packet is the pull, which shrinks as its fragments leave. Without a cell they ride
 * in the slots, which is slow but can never stall. */
static bool attempt_stream(struct outgoing *outgoing)
{
    struct packet *range = &outgoing->packet;
    struct transfer *send = outgoing->transfer;
    while (range->bytes > 0) {
        if (!inbox_has_room(&process_at(outgoing->process)->inbox))
            return false;
        size_t bytes = MIN(range->bytes, LARGEST_CELL);
        struct packet fragment = {.receiver = range->receiver, .from = range->from, .bytes = bytes};
        if (bytes > INLINE_BYTES && (fragment.cell = cell_take(bytes))) {
            fragment.kind = PACKET_CELL_FRAGMENT;
            if (!post_cell(outgoing->process, &fragment, &send->buffer, range->from))
                return false;
        } else {
            fragment.kind = PACKET_INLINE_FRAGMENT;
            bytes = MIN(bytes, INLINE_BYTES);
            if (!post_inline(outgoing->process, &fragment, &send->buffer, range->from, bytes))
                return false;
        }
        range->from += bytes;
        range->bytes -= bytes;
        count_bytes(send, bytes);
        /* In an exchange, take turns with reading: each cell then goes back while it is cached. */
        if (range->bytes > 0 && inbox_peek(&self->inbox))
            return false;
    }
    return true;
}

static void serve_pull(const struct packet *pull)
{
    struct transfer *send = pull->sender;
    if (pull->cell && !claim_range(pull->cell))
        return;
    if (pull->address && remote_write(pull->process, buffer_start(&send->buffer) + pull->from,
                                      pull->address + pull->from, pull->bytes)) {
        p2p_counters.single_copy_bytes += pull->bytes;
        notify(pull->process,
               (struct packet){
                   .kind = PACKET_WRITTEN, .receiver = pull->receiver, .bytes = pull->bytes},
               send);
        return;
    }
    outbox_run(&(struct outgoing){
        .attempt = attempt_stream, .process = pull->process, .transfer = send, .packet = *pull});
}

static bool attempt_cancel(struct outgoing *outgoing)
{
    bool posted = post_packet(outgoing->process, &outgoing->packet);
    ask_to_read_inbox(outgoing->process);
    return posted;
}

static void finish_cancelled(struct transfer *transfer)
{
    transfer->cancelled = true;
    if (p2p_listener && transfer->is_send)
        p2p_listener->withdrawn(transfer);
    transfer_finish(transfer);
}

/* ---- Both sides ---- */

void handle_follow_up(const struct packet *packet)
{
    switch (packet->kind) {
    case PACKET_READ:
        p2p_counters.single_copy_bytes += packet->bytes;
        count_bytes(packet->sender, packet->bytes);
        break;
    case PACKET_CTS:
        serve_pull(packet);
        break;
    case PACKET_WRITTEN:
        count_bytes(packet->receiver, packet->bytes);
        break;
    case PACKET_CANCEL:
        if (drop_offer(packet))
            notify(packet->process,
                   (struct packet){.kind = PACKET_CANCELLED, .sender = packet->sender}, NULL);
        break;
    case PACKET_CANCELLED:
        finish_cancelled(packet->sender);
        break;
    default:
        unload_payload(packet, &packet->receiver->buffer, packet->from, packet_bytes(packet));
        count_bytes(packet->receiver, packet_bytes(packet));
    }
}

void transfer_cancel(struct transfer *transfer)
{
    if (transfer->done || transfer->matched)
        return;
    if (!transfer->is_send) {
        match_remove(&posted_queue, &transfer->entry);
        p2p_counters.posted_receives--;
        finish_cancelled(transfer);
    } else if (transfer->queued) {
        outbox_withdraw(transfer);
        finish_cancelled(transfer);
    } else {
        outbox_run(&(struct outgoing){.attempt = attempt_cancel,
                                      .process = transfer->process,
                                      .packet = {.kind = PACKET_CANCEL,
                                                 .envelope = transfer->entry.envelope,
                                                 .sender = transfer}});
    }
}
