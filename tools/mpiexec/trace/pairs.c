/* Pairs sends with receives, and the calls that open epochs with those that close them.
 *
 * Messages with one sender, receiver, communicator and tag never overtake each other. So the Nth
 * that is received is the Nth that was sent, and messages need not carry numbers.
 */
#include "call_ids.h"
#include "tools/mpiexec/trace/run.h"

#include <stdlib.h>
#include <string.h>

/* One end of a message or of an epoch. Ends pair up only within a channel. */
struct end {
    struct channel {
        uint64_t context; /* for an epoch: its team */
        int tag;          /* for an epoch: its kind */
        uint16_t from, to;
    } channel;
    uint64_t time_ns, bytes;
    int event, order;
    bool opens, closes;
    enum record_kind kind; /* of a message's end */
    unsigned marks;
    int spot; /* of a receive */
};

static ARRAY_OF(struct end) ends;

static bool same_channel(const struct end *first, const struct end *second)
{
    return memcmp(&first->channel, &second->channel, sizeof first->channel) == 0;
}

static int compare_ends(const void *left, const void *right)
{
    const struct end *first = left, *second = right;
    if (!same_channel(first, second))
        return memcmp(&first->channel, &second->channel, sizeof first->channel);
    ORDER_BY(time_ns);
    return first->order - second->order;
}

/* Calls `pair` for each channel's ends, in the order of time. */
static void each_channel(void (*pair)(struct end *first, struct end *limit))
{
    SORT(ends, compare_ends);
    for (struct end *first = ends.at, *next; first < ends.at + ends.count; first = next) {
        for (next = first; next < ends.at + ends.count && same_channel(first, next);)
            next++;
        pair(first, next);
    }
    ends.count = 0;
}

/* ---- Arrows ---- */

void note_transfer(const struct transfer_record *record, int event)
{
    const struct event *call = &run.events.at[event];
    const struct traced_lane *lane = &run.lanes.at[call->lane];
    uint64_t when_ns = MAX(time_ns(record->time), call->start_ns);
    if (record->peer >= (uint64_t)run.first_lanes.count ||
        record->tally >= (uint64_t)lane->tallies.count || when_ns > run.cut_ns)
        return;
    if (record->kind == RECORD_PUT || record->kind == RECORD_GET) {
        PUSH(run.arrows, (struct arrow){record->kind == RECORD_PUT ? ARROW_PUT : ARROW_GET, event,
                                        -1, run.first_lanes.at[record->peer], 0, when_ns,
                                        call->end_ns, record->bytes, 0, false});
        return;
    }
    if (record->kind == RECORD_LOCK) {
        run.events.at[event].lock_target = (int16_t)record->peer;
        return;
    }
    uint64_t here = (uint64_t)lane->process;
    bool arrives = record->kind == RECORD_RECEIVE || record->kind == RECORD_PROBE;
    struct channel channel = {record->context, record->tag, arrives ? record->peer : here,
                              arrives ? here : record->peer};
    PUSH(ends, (struct end){channel, when_ns, record->bytes, event, ends.count,
                            record->kind == RECORD_SEND, record->kind == RECORD_RECEIVE,
                            record->kind, record->marks, lane->tallies.at[record->tally].spot});
}

static void drop_cancelled(struct end *first, struct end *limit)
{
    for (struct end *cancel = first; cancel < limit; cancel++) {
        if (cancel->kind != RECORD_CANCEL)
            continue;
        for (struct end *send = cancel; send-- > first;) {
            if (send->opens && send->bytes == cancel->bytes) {
                send->opens = false;
                break;
            }
        }
    }
}

/* A probe finds the oldest message that no receive has taken. */
static void pair_probes(const struct end *first, const struct end *limit)
{
    const struct end *send = first;
    for (const struct end *end = first; end < limit; end++) {
        while (send < limit && !send->opens)
            send++;
        if (send < limit && end->kind == RECORD_PROBE)
            PUSH(run.sightings, (struct sighting){end->event, send->event});
        send += send < limit && end->closes;
    }
}

static void pair_messages(struct end *first, struct end *limit)
{
    drop_cancelled(first, limit);
    pair_probes(first, limit);
    const struct end *receive = first;
    for (const struct end *send = first; send < limit; send++) {
        if (!send->opens)
            continue;
        while (receive < limit && !receive->closes)
            receive++;
        struct arrow arrow = {send->marks & TRANSFER_INTERNAL ? ARROW_STEP : ARROW_MESSAGE,
                              send->event,
                              -1,
                              run.first_lanes.at[send->channel.to],
                              send->channel.tag,
                              send->time_ns,
                              send->time_ns,
                              send->bytes,
                              0,
                              send->marks & TRANSFER_RENDEZVOUS};
        if (receive < limit) {
            arrow.to_event = receive->event;
            arrow.receive_spot = receive->spot;
            arrow.to_lane = run.events.at[receive->event].lane;
            arrow.end_ns = MAX(receive->time_ns, send->time_ns);
            receive++;
        }
        /* In a trace that is cut off, a message may have been received later. */
        if (arrow.to_event >= 0 || !run.is_cut)
            PUSH(run.arrows, arrow);
    }
}

void find_arrows(void)
{
    each_channel(pair_messages);
}

/* ---- Epochs ---- */

static void note_edge(int index, enum epoch_kind kind, bool opens, bool closes)
{
    const struct event *event = &run.events.at[index];
    struct value target = {0};
    if (kind == EPOCH_EXCLUSIVE_LOCK && (target = event_argument(event, NAMED_RANK)).is_text)
        return; /* MPI_PROC_NULL */
    struct channel channel = {(uint64_t)event_team(event), kind, run.lanes.at[event->lane].process,
                              target.number};
    PUSH(ends, (struct end){channel, event->end_ns, 0, index, ends.count, opens, .closes = closes});
}

static void note_edges(int index)
{
    const struct event *event = &run.events.at[index];
    int id = site_call_id(run.spots.at[event->spot].site);
    bool is_wait = id == CALL_ID_WIN_WAIT || (id == CALL_ID_WIN_TEST && !event->in_vain);
    if (id == CALL_ID_WIN_LOCK || id == CALL_ID_WIN_UNLOCK)
        note_edge(index, EPOCH_EXCLUSIVE_LOCK, id == CALL_ID_WIN_LOCK, id == CALL_ID_WIN_UNLOCK);
    else if (id == CALL_ID_WIN_LOCK_ALL || id == CALL_ID_WIN_UNLOCK_ALL)
        note_edge(index, EPOCH_LOCK_ALL, id == CALL_ID_WIN_LOCK_ALL, id == CALL_ID_WIN_UNLOCK_ALL);
    else if (id == CALL_ID_WIN_START || id == CALL_ID_WIN_COMPLETE)
        note_edge(index, EPOCH_ACCESS, id == CALL_ID_WIN_START, id == CALL_ID_WIN_COMPLETE);
    else if (id == CALL_ID_WIN_POST || is_wait)
        note_edge(index, EPOCH_EXPOSURE, !is_wait, is_wait);
    else if (id == CALL_ID_WIN_FENCE)
        note_edge(index, EPOCH_FENCE,
                  !(event_argument(event, NAMED_ASSERT).number & MPI_MODE_NOSUCCEED), true);
}

static void pair_edges(struct end *first, struct end *limit)
{
    for (const struct end *edge = first; edge < limit; edge++) {
        bool is_closed = edge + 1 < limit && edge[1].closes;
        enum epoch_kind kind = (enum epoch_kind)edge->channel.tag;
        /* Nothing tells the last fence from one that opens an epoch. */
        if (!edge->opens || (!is_closed && kind == EPOCH_FENCE))
            continue;
        const struct event *opener = &run.events.at[edge->event];
        if (kind == EPOCH_EXCLUSIVE_LOCK &&
            event_argument_is(opener, NAMED_LOCK_TYPE, MPI_LOCK_SHARED))
            kind = EPOCH_SHARED_LOCK;
        uint64_t end_ns = is_closed ? edge[1].time_ns : run.lanes.at[opener->lane].ended_ns;
        /* The next rank may have the lock before this one's unlock has returned. */
        if (is_closed && kind <= EPOCH_LOCK_ALL)
            end_ns = run.events.at[edge[1].event].start_ns;
        PUSH(run.epochs, (struct epoch){kind, edge->event, is_closed ? edge[1].event : -1,
                                        opener->lock_target, edge->channel.to, edge->time_ns,
                                        MAX(MIN(end_ns, run.cut_ns), edge->time_ns)});
    }
}

void find_epochs(void)
{
    for (int i = 0; i < run.events.count; i++)
        if (!run.events.at[i].failed && !run.events.at[i].unfinished)
            note_edges(i);
    each_channel(pair_edges);
}

struct phrase name_epoch(const struct epoch *epoch)
{
    static const char *const names[] = {"exclusive lock", "shared lock",  "shared lock on all",
                                        "fence epoch",    "access epoch", "exposure epoch"};
    struct phrase name = {""};
    APPEND(name.text, "%s", names[epoch->kind]);
    if (epoch->target < 0)
        return name;
    APPEND(name.text, " on %s", process_name(epoch->target).text);
    if (epoch->target_rank != world_rank_of(process_at(epoch->target)))
        APPEND(name.text, " (rank %d of the window)", epoch->target_rank);
    return name;
}
