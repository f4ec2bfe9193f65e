/* Finds the calls that make up each collective operation.
 *
 * All members make a team's collectives in one order. So a function's Nth call on a team is the
 * same operation on each of them, and so is the Nth start of a persistent request.
 */
#include "call_ids.h"
#include "tools/mpiexec/trace/waits.h"

struct request_record {
    int process;
    uint64_t handle, ns;
    int order, event;
    enum record_kind kind;
};

/* A membership whose meeting is not known yet. */
struct noted_visit {
    int team, call; /* for a persistent start: the meeting that made its request, and none */
    int process, number;
    uint64_t ns;
    int arrival, departure, spot;
    bool is_loose;
};

static ARRAY_OF(struct request_record) records;
static ARRAY_OF(struct noted_visit) visits;

void note_request(enum record_kind kind, uint64_t handle, int event)
{
    PUSH(records, (struct request_record){event_process(event), handle, run.events.at[event].end_ns,
                                          records.count, event, kind});
}

static int compare_records(const void *left, const void *right)
{
    const struct request_record *first = left, *second = right;
    ORDER_BY(process);
    ORDER_BY(handle);
    ORDER_BY(ns);
    ORDER_BY(order);
    return 0;
}

static int compare_by_process(const void *left, const void *right)
{
    const struct noted_visit *first = left, *second = right;
    ORDER_BY(team);
    ORDER_BY(call);
    ORDER_BY(process);
    ORDER_BY(ns);
    ORDER_BY(arrival);
    return 0;
}

static int compare_by_number(const void *left, const void *right)
{
    const struct noted_visit *first = left, *second = right;
    ORDER_BY(team);
    ORDER_BY(call);
    ORDER_BY(number);
    ORDER_BY(ns);
    ORDER_BY(arrival);
    return 0;
}

static bool follows_its_like(const struct noted_visit *visit)
{
    return visit > visits.at && visit->team == visit[-1].team && visit->call == visit[-1].call;
}

/* Uses up the visits. */
static void gather_meetings(void)
{
    SORT(visits, compare_by_process);
    for (struct noted_visit *visit = visits.at; visit < visits.at + visits.count; visit++)
        if (!visit->is_loose && follows_its_like(visit) && visit->process == visit[-1].process)
            visit->number = visit[-1].number + 1;
    SORT(visits, compare_by_number);
    for (const struct noted_visit *visit = visits.at; visit < visits.at + visits.count; visit++) {
        if (!follows_its_like(visit) || visit->number != visit[-1].number)
            PUSH(waits.meetings,
                 (struct traced_meeting){waits.memberships.count, 0, visit->spot, visit->is_loose});
        waits.meetings.at[waits.meetings.count - 1].count++;
        PUSH(waits.memberships,
             (struct membership){waits.meetings.count - 1, visit->arrival, visit->departure});
    }
    visits.count = 0;
}

static void note_call(int index)
{
    const struct event *event = &run.events.at[index];
    const struct call_info *info = spot_info(event->spot);
    int id = info->base_id == CALL_ID_COMM_CONNECT ? CALL_ID_COMM_ACCEPT : info->base_id;
    bool is_collective =
        info->flags & CALL_COLLECTIVE || id == CALL_ID_FINALIZE || id == CALL_ID_SESSION_FINALIZE;
    if (!is_collective || event->failed)
        return;
    int process = event_process(index), team = event_team(event);
    /* These are not made by just the members of the communicator that they are given. */
    bool is_loose = id == CALL_ID_COMM_CREATE_GROUP || id == CALL_ID_INTERCOMM_CREATE ||
                    id == CALL_ID_COMM_ACCEPT || (!team && id != CALL_ID_FINALIZE);
    if (id == CALL_ID_FINALIZE)
        team = world_of(process_at(process))->number;
    PUSH(visits, (struct noted_visit){is_loose ? 0 : team, id, process, 0, event->start_ns, index,
                                      index, event->spot, is_loose});
}

/* Gives nonblocking collectives their departures, and makes visits of the starts of persistent
 * ones. */
static void follow_requests(void)
{
    int *membership_of = allocate_indexes(run.events.count);
    for (int i = 0; i < waits.memberships.count; i++)
        membership_of[waits.memberships.at[i].arrival] = i;
    SORT(records, compare_records);
    struct membership *made = NULL;
    bool is_restarted = false;
    for (const struct request_record *at = records.at; at < records.at + records.count; at++) {
        if (at > records.at && (at->process != at[-1].process || at->handle != at[-1].handle))
            made = NULL;
        if (at->kind == RECORD_REQUEST_MADE) {
            int index = membership_of[at->event];
            made = index < 0 ? NULL : &waits.memberships.at[index];
            is_restarted = false;
        } else if (made && at->kind == RECORD_REQUEST_RESTARTED) {
            PUSH(visits, (struct noted_visit){made->meeting, -1, at->process, 0,
                                              run.events.at[at->event].start_ns, at->event,
                                              at->event, run.events.at[made->arrival].spot, false});
            is_restarted = true;
        } else if (made && is_restarted) {
            visits.at[visits.count - 1].departure = at->event;
        } else if (made) {
            made->departure = at->event;
        }
    }
    free(membership_of);
}

void find_meetings(void)
{
    for (int i = 0; i < run.events.count; i++)
        note_call(i);
    gather_meetings();
    follow_requests();
    gather_meetings();
}
