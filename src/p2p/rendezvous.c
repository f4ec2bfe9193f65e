/* The steps of a rendezvous.
 *
 * The RTS takes the start of the payload along in a cell, which is all of it for most messages. The
 * receiver then asks for the rest, a window at a time.
 *
 * If the sender is waiting in MPI, the receiver clears it to send: the sender streams the window
 * through cells, and two cores can copy at once. Otherwise the receiver reads it straight from the
 * sender's memory, if it can. If every rank has a core, the receiver also clears the sender to
 * write the second half, and whoever gets to that half first copies it. Each side counts the bytes
 * that are accounted for, and is done when none are left.
 */
#include "src/p2p/rendezvous.h"

#include "src/base/settings.h"
#include "src/p2p/outbox.h"
#include "src/shm/remote.h"

/* Below this, a second system call costs more than a second core saves. */
#define SMALLEST_SHARED_COPY ((size_t)64 * 1024)

/* From MPI_Isend to the wait that often follows at once. */
#define SENDER_PATIENCE_NS 1500

/* Enough for a call to fill a cell, and to catch up. */
#define LONGEST_START_NS 200000

/* So many of a process's pending sends take the start of their payload along. */
#define SENDS_AHEAD 4

static void count_bytes(struct transfer *transfer, size_t bytes)
{
    ASSERT(bytes <= transfer->uncounted);
    transfer->uncounted -= bytes;
    if (transfer->uncounted == 0 && (!pace || !pace->holds_transfer(transfer)))
        transfer_finish(transfer);
}

/* A transfer counts bytes only once its peer has been told, so a finished one owes nothing. */
static bool attempt_notice(struct outgoing *outgoing)
{
    if (!post_packet(outgoing->process, &outgoing->packet))
        return false;
    count_bytes(outgoing->transfer, outgoing->packet.bytes);
    return true;
}

static void post_notice(int process, struct packet packet, struct transfer *to_count)
{
    outbox_run(&(struct outgoing){
        .attempt = attempt_notice, .process = process, .transfer = to_count, .packet = packet});
}

/* The first of the two sides to ask gets the range. The second frees the cell. */
static bool claim_range(shared_offset claim)
{
    if (fetch_add(&cell_at(claim)->progress, 1) == 0)
        return true;
    cell_give_back(claim, 0);
    return false;
}

/* ---- The request to send ---- */

/* So that what a process has sent ahead stays in the cache, and takes little memory. */
static bool is_among_oldest(const struct transfer *send)
{
    const struct link *link = pending_sends.next;
    for (int place = 1; place < SENDS_AHEAD && link != &send->entry.link; place++)
        link = link->next;
    return link == &send->entry.link;
}

static bool leaves_a_rest(const struct packet *rts)
{
    return rts->bytes > bytes_in_cell(rts);
}

static bool is_starting;

static void note_start(bool goes_on)
{
    is_starting = goes_on;
    store_relaxed(&self->starting_until_ns,
                  now_ns() + (goes_on ? LONGEST_START_NS : SENDER_PATIENCE_NS));
}

void rendezvous_call_ends(void)
{
    if (is_starting)
        note_start(false);
}

bool rendezvous_post_rts(struct transfer *send)
{
    const struct buffer *data = &send->buffer;
    struct packet rts = {.kind = PACKET_RTS,
                         .envelope = send->entry.envelope,
                         .site = send->site,
                         .bytes = send->message_bytes,
                         .sender = send,
                         .address = data->type->dense ? (uintptr_t)buffer_start(data) : 0};
    rts.sends_ahead = send->process != self->index && is_among_oldest(send) &&
                      !load_acquire32(&process_at(send->process)->congested);
    if (rts.sends_ahead || policies.messages_carry_notes)
        rts.cell = cell_take(bytes_in_cell(&rts), send->process);
    if (rts.cell && policies.messages_carry_notes)
        cell_at(rts.cell)->note = send->note;
    if (leaves_a_rest(&rts))
        note_start(true);
    if (!(rts.cell ? post_cell(send->process, &rts, data, 0) : post_packet(send->process, &rts)))
        return false;
    send->queued = NULL;
    return true;
}

/* ---- The receiver's side ---- */

/* When both sides are starting sends, neither is waiting yet, but both may be in a moment. */
static bool is_joining_exchange(const struct process *sender)
{
    return !list_is_empty(&pending_sends) && sender != self &&
           now_ns() < load_relaxed(&sender->starting_until_ns);
}

bool rendezvous_is_early(const struct packet *packet)
{
    return packet->kind == PACKET_RTS && leaves_a_rest(packet) &&
           is_joining_exchange(process_at(packet->process));
}

static void post_read(struct transfer *receive, size_t bytes)
{
    post_notice(
        receive->process,
        (struct packet){.kind = PACKET_READ, .sender = receive->rest.sender, .bytes = bytes},
        receive);
}

/* With a claim, the sender may write the range itself, or find that we have taken it. */
static void post_cts(struct transfer *receive, size_t from, size_t bytes, shared_offset claim)
{
    outbox_post(receive->process,
                (struct packet){.kind = PACKET_CTS,
                                .receiver = receive,
                                .sender = receive->rest.sender,
                                .from = from,
                                .bytes = bytes,
                                .cell = claim,
                                .address = claim ? (uintptr_t)buffer_start(&receive->buffer) : 0});
}

/* A gate may be in the middle of a search, which other threads must not disturb. */
#define COPY_ASIDE(bytes, statement) RUN_ASIDE(gate ? 0 : (bytes), statement)

static void read_range(struct transfer *receive, size_t from, size_t bytes)
{
    bool is_read = true;
    if (receive->process == self->index)
        COPY_ASIDE(bytes, copy_locally(&receive->buffer, &receive->rest.sender->buffer, from, bytes,
                                       receive->footprint));
    else
        COPY_ASIDE(bytes,
                   is_read = remote_read(receive->process, buffer_start(&receive->buffer) + from,
                                         receive->rest.address + from, bytes));
    if (is_read)
        post_read(receive, bytes);
    else
        post_cts(receive, from, bytes, 0);
}

static void single_copy(struct transfer *receive, size_t from, size_t bytes)
{
    bool worth_sharing = bytes >= SMALLEST_SHARED_COPY && receive->process != self->index &&
                         !job_is_crowded() && !policies.receiver_writes_buffer;
    shared_offset claim = worth_sharing ? cell_take(0, receive->process) : 0;
    size_t half = claim ? ROUND_UP(bytes / 2, CACHE_LINE) : bytes;
    if (claim) {
        store_relaxed(&cell_at(claim)->progress, 0);
        post_cts(receive, from + half, bytes - half, claim);
    }
    read_range(receive, from, half);
    if (claim && claim_range(claim))
        read_range(receive, from + half, bytes - half);
}

/* True if it has nothing better to do. Two copies through cells then beat the kernel's one, which
 * has to look up every page. */
static bool sender_is_waiting(const struct process *sender)
{
    for (uint64_t deadline = 0; !load_acquire32(&sender->is_waiting); cpu_relax()) {
        deadline = deadline ? deadline : now_ns() + (job_is_crowded() ? 0 : SENDER_PATIENCE_NS);
        if (now_ns() > deadline && !is_joining_exchange(sender))
            return false;
    }
    return job_is_crowded() || doorbell_state(load_acquire32(&sender->doorbell)) == AWAKE;
}

static bool wants_single_copy(const struct transfer *receive)
{
    if (receive->process == self->index)
        return true;
    return receive->rest.address && receive->buffer.type->dense &&
           remote_may_work(receive->process) &&
           (receive->rest.end >= (size_t)settings.single_copy_from ||
            !sender_is_waiting(process_at(receive->process)));
}

/* A streaming sender may be this far ahead, so that the cells stay in the cache. */
static size_t window_bytes(void)
{
    return MAX(cache_share() / 2, 4 * LARGE_CELL);
}

/* Reads on for as long as the sender is away, and then clears it to stream `most` bytes. The reads
 * double, so that the news of them fits into its inbox. The caller keeps the receive from ending.
 */
static void ask_for_more(struct transfer *receive, size_t most)
{
    for (size_t step = most; receive->rest.from < receive->rest.end; step *= 2) {
        bool reads = wants_single_copy(receive);
        size_t from = receive->rest.from,
               bytes = MIN(receive->rest.end - from, reads ? step : most);
        receive->rest.from += bytes;
        if (!reads) {
            post_cts(receive, from, bytes, 0);
            return;
        }
        single_copy(receive, from, bytes);
    }
}

void rendezvous_accept(struct transfer *receive, const struct packet *rts)
{
    ASSERT(receive->matched && !receive->done);
    size_t wanted = MIN(rts->bytes, buffer_bytes(&receive->buffer));
    size_t ahead = rts->cell ? MIN(wanted, bytes_in_cell(rts)) : 0, unwanted = rts->bytes - wanted;
    receive->rest = (struct rendezvous_rest){rts->sender, rts->address, ahead, wanted};
    receive->footprint = MAX(receive->footprint, wanted);
    receive->uncounted = rts->bytes;
    if (ahead == wanted) {
        if (rts->cell)
            unload_payload(rts, &receive->buffer, 0, ahead, receive->footprint);
        post_read(receive, rts->bytes);
        return;
    }
    receive->uncounted++; /* keeps it from ending before this has */

    /* A sender that is still filling the cell has not shown yet whether it will wait. */
    bool asks_first = load_acquire32(&process_at(rts->process)->is_waiting);
    if (asks_first)
        ask_for_more(receive, window_bytes());
    if (rts->cell)
        unload_payload(rts, &receive->buffer, 0, ahead, receive->footprint);
    if (ahead + unwanted)
        post_read(receive, ahead + unwanted);
    if (!asks_first)
        ask_for_more(receive, window_bytes());
    count_bytes(receive, 1);
}

static void handle_fragment(const struct packet *fragment)
{
    struct transfer *receive = fragment->receiver;
    size_t bytes = packet_bytes(fragment), half_window = window_bytes() / 2;
    unload_payload(fragment, &receive->buffer, fragment->from, bytes, receive->footprint);
    if (receive->rest.from - fragment->from <= half_window + bytes)
        ask_for_more(receive, half_window);
    count_bytes(receive, bytes);
}

/* ---- The sender's side ---- */

/* The packet is the CTS, which shrinks as its fragments leave. Without a cell they ride
 * in the slots, which is slow but can never stall. */
static bool attempt_stream(struct outgoing *outgoing)
{
    struct packet *range = &outgoing->packet;
    struct transfer *send = outgoing->transfer;
    while (range->bytes > 0) {
        if (!inbox_has_room(&process_at(outgoing->process)->inbox))
            return false;
        size_t bytes = MIN(range->bytes, LARGE_CELL);
        struct packet fragment = {.receiver = range->receiver, .from = range->from, .bytes = bytes};
        if (bytes > INLINE_BYTES && (fragment.cell = cell_take(bytes, outgoing->process))) {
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

static void handle_cts(const struct packet *cts)
{
    struct transfer *send = cts->sender;
    if (cts->cell && !claim_range(cts->cell))
        return;
    bool is_written = false;
    if (cts->address)
        COPY_ASIDE(cts->bytes,
                   is_written = remote_write(cts->process, buffer_start(&send->buffer) + cts->from,
                                             cts->address + cts->from, cts->bytes));
    if (is_written) {
        post_notice(
            cts->process,
            (struct packet){.kind = PACKET_WRITTEN, .receiver = cts->receiver, .bytes = cts->bytes},
            send);
        return;
    }
    outbox_run(&(struct outgoing){
        .attempt = attempt_stream, .process = cts->process, .transfer = send, .packet = *cts});
}

/* ---- Both sides ---- */

void rendezvous_handle(const struct packet *packet)
{
    switch (packet->kind) {
    case PACKET_READ:
        count_bytes(packet->sender, packet->bytes);
        break;
    case PACKET_CTS:
        handle_cts(packet);
        break;
    case PACKET_WRITTEN:
        count_bytes(packet->receiver, packet->bytes);
        break;
    default:
        ASSERT(packet->kind == PACKET_INLINE_FRAGMENT || packet->kind == PACKET_CELL_FRAGMENT);
        handle_fragment(packet);
    }
}
