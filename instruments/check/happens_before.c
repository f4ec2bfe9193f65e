/* Each message and each collective has a *meeting* in shared memory. Those whose data flows into it
 * release their clocks as they begin. Those to whom it flows acquire when they learn that it is
 * complete: as a blocking call returns, or in MPI_Wait. The last to leave frees it.
 *
 * Only what MPI guarantees counts. So a standard send tells its sender nothing, and a broadcast
 * tells its root nothing, although --check makes both wait.
 */
#include "instruments/check/happens_before.h"

#include "instruments/check/buffers.h"
#include "instruments/check/handle_map.h"
#include "instruments/check/vector_clock.h"
#include "src/coll/collective.h"
#include "src/p2p/packet.h"

#include <stdlib.h>

#define BUCKETS 256

struct meeting {
    atomic64 members; /* that have yet to leave */

    /* Of a collective, until all have come. */
    shared_offset next;
    uint64_t context, number;
    int first_process, absent;
};

struct meeting_list {
    atomic64 lock;
    shared_offset first;
};

/* This process's part in a meeting. */
struct visit {
    shared_offset meeting;
    bool acquires;
};

static struct handle_map visit_by_request;

/* Of a call that this thread is in, perhaps with a callback's calls on top. */
static _Thread_local struct visit current;
static _Thread_local const struct call *current_call;

static struct vector_clock *clock_of(shared_offset meeting)
{
    return (struct vector_clock *)((struct meeting *)shared_at(meeting) + 1);
}

static shared_offset meeting_new(int members)
{
    shared_offset meeting = shared_allocate_or_die(sizeof(struct meeting) + vector_clock_bytes());
    store_release(&((struct meeting *)shared_at(meeting))->members, (uint64_t)members);
    return meeting;
}

static void leave(struct visit visit)
{
    if (!visit.meeting)
        return;
    if (visit.acquires)
        vector_clock_acquire(clock_of(visit.meeting));
    if (fetch_add(&((struct meeting *)shared_at(visit.meeting))->members, (uint64_t)-1) == 1)
        shared_free(visit.meeting, sizeof(struct meeting) + vector_clock_bytes());
}

static void leave_with_call(struct visit visit)
{
    leave(current);
    current = visit;
    current_call = this_thread.call;
}

/* A null visit forgets the request. Returns whether it had one. */
static bool leave_with(const struct request *request, const struct visit *visit)
{
    bool had_one = handle_map_find(&visit_by_request, &request->object);
    struct visit *earlier = handle_map_replace(&visit_by_request, &request->object,
                                               visit ? duplicate(visit, 1, sizeof *visit) : NULL);
    if (earlier)
        leave((struct visit){earlier->meeting, earlier->acquires && had_one});
    free(earlier);
    return had_one;
}

/* ---- Messages ---- */

/* Null if a blocking call has begun the transfer. Not for the send of MPI_Isendrecv. */
static const struct request *request_of(const struct transfer *transfer)
{
    return call_takes(site_info(transfer->site), PARAMETER_REQUEST)
               ? CONTAINER_OF(transfer, struct request, transfer)
               : NULL;
}

static void transfer_begins(struct transfer *send)
{
    if (!send->is_send)
        return;
    shared_offset *meeting = &note_of_message(&send->note)->meeting;
    *meeting = 0;
    if (!vector_clocks_are_running() || !is_users_context(send->context->id))
        return;
    bool is_synchronous = send->mode == SEND_SYNCHRONOUS;
    *meeting = meeting_new(1 + is_synchronous);
    vector_clock_release(clock_of(*meeting));
    if (is_synchronous && request_of(send))
        leave_with(request_of(send), &(struct visit){*meeting, true});
    else if (is_synchronous)
        leave_with_call((struct visit){*meeting, true});
}

static shared_offset meeting_of(const struct packet *message)
{
    if (!vector_clocks_are_running() || !is_users_context(message->envelope.context))
        return 0;
    if (!message_note(message))
        vector_clock_acquire_everything();
    return message_note(message) ? note_of_message(message_note(message))->meeting : 0;
}

static void message_matched(const struct transfer *receive, const struct packet *message)
{
    struct visit visit = {meeting_of(message), true};
    if (!visit.meeting)
        return;
    vector_clock_release(clock_of(visit.meeting)); /* for a synchronous send */
    if (request_of(receive))
        leave_with(request_of(receive), &visit);
    else
        leave(visit);
}

static void message_probed(const struct packet *message)
{
    shared_offset meeting = meeting_of(message);
    if (meeting)
        vector_clock_acquire(clock_of(meeting));
}

/* ---- Collectives ---- */

static struct meeting_list *list_for(const struct meeting *wanted)
{
    struct meeting_list *lists =
        shared_allocate_once(&job_note()->meetings, BUCKETS * sizeof *lists);
    return lists + (wanted->context * 61 + wanted->number) % BUCKETS;
}

static shared_offset meeting_for(const struct meeting *wanted)
{
    struct meeting_list *list = list_for(wanted);
    spin_lock(&list->lock);
    shared_offset *link = &list->first;
    struct meeting *meeting = NULL;
    for (; *link; link = &meeting->next) {
        meeting = shared_at(*link);
        if (meeting->context == wanted->context && meeting->number == wanted->number &&
            meeting->first_process == wanted->first_process)
            break;
    }
    if (!*link) {
        *link = meeting_new(wanted->absent);
        meeting = shared_at(*link);
        *meeting = *wanted;
        store_release(&meeting->members, (uint64_t)wanted->absent);
    }
    shared_offset found = *link;
    if (--meeting->absent == 0)
        *link = meeting->next;
    spin_unlock(&list->lock);
    return found;
}

static void collective_begins(const struct collective *collective, bool persistent)
{
    const struct comm *comm = comm_of(collective->team->context.owner);
    if (!vector_clocks_are_running() || collective->internal || persistent || !comm ||
        comm->remote || collective->team != &comm->team)
        return;
    shared_offset meeting = meeting_for(&(struct meeting){.context = comm->context.id,
                                                          .number = comm->team.begun,
                                                          .first_process = first_process_of(comm),
                                                          .absent = comm->group->size});
    int kind = collective->kind;
    bool at_root = team_has_root_here(collective->team, collective->root);
    if (at_root || (kind != BCAST && kind != SCATTER))
        vector_clock_release(clock_of(meeting));
    leave_with_call((struct visit){meeting, at_root || (kind != GATHER && kind != REDUCE)});
}

/* ---- Completion ---- */

static void request_released(const struct request *request)
{
    if (!vector_clocks_are_running() || leave_with(request, NULL))
        return;
    /* Such as a persistent collective, MPI_Comm_idup or a read from a file. */
    const struct call_info *maker = site_info(request->object.created);
    if (!call_takes(maker, PARAMETER_TAG) && !call_takes(maker, PARAMETER_WIN) &&
        !call_takes(maker, PARAMETER_MESSAGE))
        vector_clock_acquire_everything();
}

void happens_before_after(const struct call *call, int error)
{
    const struct call_info *info = site_info(call->site);
    const struct request *request = error ? NULL : request_made_by(call);
    bool has_met = current.meeting && current_call == call;
    if (has_met && request)
        leave_with(request, &current);
    else if (has_met)
        leave(current);
    if (has_met)
        current.meeting = 0;

    if (info->base_id == CALL_ID_PARRIVED && !error &&
        *(const int *)argument_named(call, NAMED_FLAG)->pointer &&
        (request = argument_of_kind(call, PARAMETER_REQUEST)))
        leave_with(request, NULL);
    bool is_collective = info->flags & CALL_COLLECTIVE && !has_met && !request;
    if (is_collective || call_takes(info, PARAMETER_FILE) || info->base_id == CALL_ID_LOOKUP_NAME)
        vector_clock_acquire_everything();
}

void happens_before_start(void)
{
    static const struct events events = {.transfer_begins = transfer_begins,
                                         .message_matched = message_matched,
                                         .message_probed = message_probed,
                                         .collective_begins = collective_begins,
                                         .request_released = request_released};
    listen_to_events(&events);
}
