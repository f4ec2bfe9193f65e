/* Counts the bytes of messages, collectives, windows and files, and logs what becomes an arrow. */
#include "instruments/simulation/records.h"
#include "instruments/trace/lane.h"
#include "rma/window.h"
#include "src/base/settings.h"
#include "src/coll/collective.h"
#include "src/p2p/packet.h"

static int ranks_per_cell;

static struct totals *totals_at(struct lane *lane, call_site site)
{
    return &lane_site(lane, site)->tally->totals;
}

static void count_flow(struct lane *lane, enum flow flow, int peer, size_t bytes)
{
    int cell = LIKELY(ranks_per_cell == 1) ? peer : peer / ranks_per_cell;
    lane->log->flows[flow][MIN(cell, MATRIX_SIDE - 1)] += bytes;
}

static inline void log_transfer(struct lane *lane, struct transfer_record transfer)
{
    if (!lane_has_room(lane))
        return;
    uint8_t *end = put_number(put_number(lane->room + 1, transfer.marks), transfer.peer);
    end = put_number(put_number(put_number(end, transfer.tag), transfer.context), transfer.bytes);
    end = lane_put_time(lane, end, transfer.time ? transfer.time : now_ticks());
    if (transfer.kind == RECORD_RECEIVE)
        end = put_number(end, transfer.tally);
    lane_end_record(lane, transfer.kind, end);
}

/* ---- Messages ---- */

static bool is_internal(uint64_t context, call_site site)
{
    return !is_users_context(context) || site_info(site)->flags & CALL_COLLECTIVE;
}

/* A collective's steps depend on the way that it takes, and teach something only on a slow network.
 */
static void log_message(struct lane *lane, enum record_kind kind, int peer, uint64_t context,
                        int tag, size_t bytes, call_site site, bool is_rendezvous)
{
    bool internal = is_internal(context, site);
    if (internal && !has_network())
        return;
    /* By now the receiver may have taken the message, and this rank's core with it. */
    uint64_t time = kind == RECORD_SEND && !internal ? lane->log->inside_since : 0;
    uint64_t tally = kind == RECORD_RECEIVE ? lane_site(lane, site)->tally->number : 0;
    uint64_t marks = (internal ? TRANSFER_INTERNAL : 0) | (is_rendezvous ? TRANSFER_RENDEZVOUS : 0);
    log_transfer(lane,
                 (struct transfer_record){kind, marks, peer, tag, context, bytes, time, tally});
}

static void sent(int process, const struct envelope *envelope, size_t bytes, bool is_rendezvous)
{
    struct lane *lane = this_lane();
    call_site site = current_site();
    if (!is_internal(envelope->context, site)) {
        totals_at(lane, site)->sent += bytes;
        count_flow(lane, FLOW_MESSAGES, process, bytes);
    }
    log_message(lane, RECORD_SEND, process, envelope->context, envelope->tag, bytes, site,
                is_rendezvous);
}

static void sent_at_once(int process, const struct envelope *envelope, size_t bytes)
{
    sent(process, envelope, bytes, false);
}

static void transfer_begins(struct transfer *transfer)
{
    if (transfer->is_send)
        sent(transfer->process, &transfer->entry.envelope, transfer->message_bytes,
             transfer->mode == SEND_SYNCHRONOUS || policies.never_buffer ||
                 transfer->message_bytes > (size_t)settings.eager_limit);
}

static void matched(const struct transfer *receive, const struct packet *message)
{
    (void)message;
    struct lane *lane = this_lane();
    uint64_t context = receive->context->id;
    if (!is_internal(context, receive->site))
        totals_at(lane, receive->site)->received += receive->message_bytes;
    log_message(lane, RECORD_RECEIVE, receive->process, context, receive->tag,
                receive->message_bytes, receive->site, false);
}

static void probed(const struct packet *message)
{
    log_message(this_lane(), RECORD_PROBE, message->process, message->envelope.context,
                message->envelope.tag, 0, current_site(), false);
}

static void withdrawn(const struct transfer *send)
{
    log_message(this_lane(), RECORD_CANCEL, send->process, send->context->id,
                send->entry.envelope.tag, send->message_bytes, send->site, false);
}

/* ---- Collectives ---- */

/* To the ranks that the data is meant for, whichever way it goes. */
static void count_collective_flows(struct lane *lane, const struct collective *collective,
                                   const struct blocks *send, const struct neighbors *neighbors)
{
    const struct context *context = &collective->team->context;
    int first = 0, end = neighbors ? neighbors->destination_count : context->size;
    if (collective->kind == GATHER || collective->kind == REDUCE)
        end = (first = collective->root) + 1;
    else if (collective->kind == SCAN || collective->kind == EXSCAN)
        first = context->rank + 1;
    for (int i = MAX(first, 0); i < end; i++) {
        int rank = neighbors ? neighbors->destinations[i] : i;
        if (rank != MPI_PROC_NULL && context->processes[rank] != self->index)
            count_flow(lane, FLOW_COLLECTIVES, context->processes[rank], block_bytes(send, i));
    }
}

/* By what it means, whichever way its data goes. */
static void count_collective(const struct collective *collective)
{
    const unsigned with_all = 1 << ALLTOALL | 1 << ALLTOALLV | 1 << NEIGHBOR_ALLTOALL;
    const unsigned sends_blocks = with_all | 1 << SCATTER | 1 << REDUCE_SCATTER;
    const unsigned gets_blocks = with_all | 1 << GATHER | 1 << ALLGATHER | 1 << NEIGHBOR_ALLGATHER;
    static const struct blocks nothing;
    unsigned kind = collective->kind;
    if (collective->internal || kind == BARRIER)
        return;

    const struct blocks *send = &collective->send, *receive = &collective->receive;
    if (kind == BCAST && team_has_root_here(collective->team, collective->root))
        send = receive, receive = &nothing;
    else if ((kind == ALLTOALL || kind == ALLTOALLV) && collective->in_place)
        send = receive;
    const struct neighbors *neighbors = is_neighborly(kind) ? collective->neighbors : NULL;
    bool is_uneven = kind == REDUCE_SCATTER && collective->team->local;

    struct lane *lane = this_lane();
    struct totals *totals = totals_at(lane, current_site());
    size_t bytes = side_bytes(send, sends_blocks >> kind & 1 ? send_peers(collective) : 1);
    totals->sent += bytes;
    totals->received +=
        side_bytes(receive, gets_blocks >> kind & 1 ? receive_peers(collective) : 1);
    if (bytes && !is_uneven)
        count_collective_flows(lane, collective, send, neighbors);
}

static void collective_begins(const struct collective *collective, bool persistent)
{
    if (!persistent)
        count_collective(collective);
}

/* So that mpiexec can tell which collective a wait was for. */
static void log_request(enum record_kind kind, const struct request *request)
{
    if (request->active && !request->kind->cancel)
        log_number(this_lane(), kind, (uintptr_t)request->object.handle);
}

static void request_restarted(const struct request *request)
{
    log_request(RECORD_REQUEST_RESTARTED, request);
}

static void request_released(const struct request *request)
{
    log_request(RECORD_REQUEST_COLLECTED, request);
}

/* ---- Windows and files ---- */

/* The process that a call on a window is aimed at, or -1. */
static int target_of(const struct open_call *frame)
{
    const union argument *arguments = frame->call->arguments;
    const struct window *window = object_find(arguments[frame->site->window_at].pointer, KIND_WIN);
    int rank = (int)arguments[frame->site->rank_at].number;
    return window && rank != MPI_PROC_NULL ? window->group->processes[rank] : -1;
}

void log_lock(struct lane *lane, const struct open_call *frame)
{
    int peer = target_of(frame);
    if (peer >= 0)
        log_transfer(lane,
                     (struct transfer_record){RECORD_LOCK, .peer = peer, .time = frame->start});
}

void count_access(struct lane *lane, const struct open_call *frame)
{
    const struct site *site = frame->site;
    const union argument *arguments = frame->call->arguments;
    const struct type *type = object_find(arguments[site->type_at].pointer, KIND_DATATYPE);
    size_t count = site->count_at < 0 ? 1 : (size_t)arguments[site->count_at].number;
    size_t bytes = type ? count * (size_t)type->size : 0;
    bool gives = site->gives && (site->op_at < 0 || arguments[site->op_at].pointer != MPI_NO_OP);

    if (site->epilogue == EPILOGUE_WINDOW_ACCESS) {
        int peer = target_of(frame);
        if (peer < 0)
            return;
        if (gives)
            count_flow(lane, FLOW_PUTS, peer, bytes);
        if (site->takes)
            count_flow(lane, FLOW_GETS, peer, bytes);
        log_transfer(lane, (struct transfer_record){gives ? RECORD_PUT : RECORD_GET, .peer = peer,
                                                    .bytes = bytes, .time = frame->start});
    }
    site->tally->totals.sent += gives ? bytes : 0;
    site->tally->totals.received += site->takes ? bytes : 0;
}

void traffic_listen(void)
{
    static const struct events events = {.transfer_begins = transfer_begins,
                                         .sent_at_once = sent_at_once,
                                         .message_probed = probed,
                                         .request_restarted = request_restarted,
                                         .request_released = request_released,
                                         .message_matched = matched,
                                         .send_cancelled = withdrawn,
                                         .collective_begins = collective_begins,
                                         .collective_restarted = count_collective};
    ranks_per_cell = matrix_ranks_per_cell();
    listen_to_events(&events);
}
