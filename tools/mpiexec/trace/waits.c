/* Finds the wait states, and for each the call that ended it.
 *
 * A call may need several things of other ranks. Each that happened while it waited is offered to
 * `blame`, which keeps the last.
 */
#include "tools/mpiexec/trace/waits.h"

#include "call_ids.h"

struct wait_states waits;

static int *previous_answers;

int event_at(int lane, uint64_t ns)
{
    int low = run.lanes.at[lane].first_event, high = low + run.lanes.at[lane].event_count;
    /* Most answers are close to the lane's previous one. */
    int near = previous_answers[lane];
    if (near - NEARBY_CALLS > low && run.events.at[near - NEARBY_CALLS].start_ns <= ns)
        low = near - NEARBY_CALLS;
    if (near >= low && near + NEARBY_CALLS < high &&
        run.events.at[near + NEARBY_CALLS].start_ns > ns)
        high = near + NEARBY_CALLS;
    SEARCH(low, high, i, run.events.at[i].start_ns > ns);
    return previous_answers[lane] = low - 1;
}

/* Polls that give up and go on to a barrier, say, were not waiting for that. */
static bool may_end_polling(int event)
{
    const struct call_info *info = spot_info(run.events.at[event].spot);
    return info->flags & CALL_POLLS || completes_requests(info);
}

static void list_waits(const struct traced_lane *lane)
{
    int wait = -1;
    bool is_polling = false;
    for (int i = lane->first_event; i < lane->first_event + lane->event_count; i++) {
        const struct event *event = &run.events.at[i];
        if (!event->nested) {
            is_polling &= may_end_polling(i);
            if (event->unfinished || !(is_polling || event->waiting_ns || event->in_vain))
                wait = -1;
            else if (is_polling)
                waits.all.at[wait].last = i;
            else
                wait = PUSH(waits.all, (struct wait_state){i, i, .culprit = -1});
            is_polling = event->in_vain;
        }
        waits.of_event[i] = wait;
    }
}

/* A rank that comes late makes several calls in a row, and the first says most. So a later one
 * takes its place only if most of the wait lay between the two. */
static bool is_afterthought(const struct wait_state *wait, enum lateness lateness, int culprit,
                            uint64_t ns)
{
    return wait->culprit >= 0 && lateness != wait->lateness &&
           (lateness == LATE_PROGRESS || event_process(culprit) == event_process(wait->culprit)) &&
           ns - wait->ended_ns < wait->ended_ns - wait_start_ns(wait);
}

bool blame(int event, enum lateness lateness, int culprit, uint64_t ns)
{
    struct wait_state *wait = wait_of(event);
    if (!wait || run.events.at[culprit].lane == run.events.at[event].lane ||
        ns <= MAX(wait_start_ns(wait), wait->ended_ns) || ns > wait_end_ns(wait) ||
        is_afterthought(wait, lateness, culprit, ns))
        return false;
    wait->lateness = lateness;
    wait->culprit = culprit;
    wait->ended_ns = ns;
    return true;
}

static void blame_start(int event, enum lateness lateness, int culprit)
{
    blame(event, lateness, culprit, run.events.at[culprit].start_ns);
}

/* Whether the other rank was needed again is not in the log. It was, if this one sat idle until
 * then. */
static void blame_progress(int event, int culprit)
{
    const struct wait_state *wait = wait_of(event);
    if (wait &&
        (wait->first < wait->last || wait_start_ns(wait) + 2 * run.events.at[event].waiting_ns >
                                         run.events.at[culprit].start_ns))
        blame_start(event, LATE_PROGRESS, culprit);
}

/* ---- Messages ---- */

/* MPI_Wait, MPI_Buffer_detach and their like wait for what other calls have started. */
static bool completes_others(int event)
{
    const struct call_info *info = spot_info(run.events.at[event].spot);
    return !call_takes(info, PARAMETER_TAG) && !call_takes(info, PARAMETER_WIN) &&
           !(info->flags & CALL_COLLECTIVE) && info->base_id != CALL_ID_FINALIZE;
}

/* The call in which a lane was waiting for this end of a message at that time, or none. */
static int waiter_for(int lane, int own_event, uint64_t ns)
{
    int event = event_at(lane, ns);
    if (event < run.lanes.at[lane].first_event || !wait_of(event))
        return -1;
    return event == own_event || completes_others(event) ? event : -1;
}

/* If a lane was computing half way through what is left of a wait, its next call; or else none. */
static int call_after_absence(int lane, const struct wait_state *wait)
{
    const struct traced_lane *its = &run.lanes.at[lane];
    uint64_t ns = (MAX(wait_start_ns(wait), wait->ended_ns) + wait_end_ns(wait)) / 2;
    int event = event_at(lane, ns);
    bool is_computing = event < its->first_event || run.events.at[event].end_ns <= ns;
    return is_computing && event + 1 < its->first_event + its->event_count ? event + 1 : -1;
}

/* A message may also be matched in passing, by a call that waits for something else. */
static int own_receive(const struct arrow *arrow)
{
    return run.events.at[arrow->to_event].spot == arrow->receive_spot ? arrow->to_event : -1;
}

static void blame_sender(const struct arrow *arrow)
{
    if (own_receive(arrow) >= 0 || completes_others(arrow->to_event))
        blame(arrow->to_event, LATE_SEND, arrow->from_event, arrow->start_ns);
}

static void blame_receiver(const struct arrow *arrow)
{
    const struct event *send = &run.events.at[arrow->from_event];
    const struct wait_state *wait = wait_of(arrow->from_event);
    if (arrow->is_rendezvous) {
        uint64_t ns = run.events.at[arrow->to_event].start_ns;
        blame(waiter_for(send->lane, arrow->from_event, ns), LATE_RECEIVE, arrow->to_event, ns);
    } else if (wait && wait->culprit < 0 && send->spot != arrow->receive_spot) {
        /* An eager send waits only for room in the inbox, which any call of the receiver makes. */
        int next = call_after_absence(arrow->to_lane, wait);
        if (next >= 0)
            blame_start(arrow->from_event, LATE_RECEIVE, next);
    }
}

/* From this call on, the first that waits for its end of a message; or none. */
static int next_waiter(int event, bool is_own)
{
    const struct traced_lane *lane = &run.lanes.at[run.events.at[event].lane];
    int limit = MIN(lane->first_event + lane->event_count, event + NEARBY_CALLS);
    for (int i = event; i < limit; i++)
        if (wait_of(i) && ((is_own && i == event) || completes_others(i)))
            return i;
    return -1;
}

static void blame_absence_of(int lane, int waiter)
{
    int next = waiter < 0 ? -1 : call_after_absence(lane, wait_of(waiter));
    if (next >= 0)
        blame_progress(waiter, next);
}

/* After they have matched, a rendezvous may need either side to be in MPI. */
static void blame_absence(const struct arrow *arrow)
{
    if (!arrow->is_rendezvous)
        return;
    blame_absence_of(run.events.at[arrow->from_event].lane,
                     next_waiter(arrow->to_event, own_receive(arrow) >= 0));
    blame_absence_of(arrow->to_lane, next_waiter(arrow->from_event, true));
}

static void each_message(void (*visit)(const struct arrow *arrow))
{
    for (const struct arrow *arrow = run.arrows.at; arrow < run.arrows.at + run.arrows.count;
         arrow++)
        if (arrow->kind == ARROW_MESSAGE && arrow->to_event >= 0)
            visit(arrow);
}

/* ---- Collectives ---- */

static int compare_starts(const void *left, const void *right)
{
    const struct event *first = &run.events.at[*(const int *)left];
    const struct event *second = &run.events.at[*(const int *)right];
    ORDER_BY(start_ns);
    return 0;
}

/* Of calls in the order of their starts: another lane's last that began before the event's wait
 * was over, or none. */
static int last_before(const int *calls, int count, int event)
{
    const struct wait_state *wait = wait_of(event);
    int low = 0;
    SEARCH(low, count, i, !wait || run.events.at[calls[i]].start_ns > wait_end_ns(wait));
    if (low && run.events.at[calls[low - 1]].lane == run.events.at[event].lane)
        low--;
    return low ? calls[low - 1] : -1;
}

static void blame_members(const struct traced_meeting *meeting, int *calls)
{
    const struct membership *members = &waits.memberships.at[meeting->first];
    enum lateness lateness =
        spot_info(meeting->spot)->base_id == CALL_ID_FINALIZE ? LATE_FINALIZE : LATE_ARRIVAL;
    for (int i = 0; i < meeting->count; i++)
        calls[i] = members[i].arrival;
    for (int i = 0, last; i < meeting->count; i++)
        if ((last = last_before(calls, meeting->count, members[i].departure)) >= 0)
            blame_start(members[i].departure, lateness, last);

    /* A nonblocking one goes on only while its members are in MPI. */
    if (members->departure == members->arrival)
        return;
    for (int i = 0; i < meeting->count; i++)
        calls[i] = members[i].departure;
    qsort(calls, (size_t)meeting->count, sizeof *calls, compare_starts);
    for (int i = 0, last; i < meeting->count; i++)
        if ((last = last_before(calls, meeting->count, members[i].departure)) >= 0)
            blame_progress(members[i].departure, last);
}

static void blame_meetings(void)
{
    int *calls = allocate_indexes(waits.memberships.count);
    for (int i = 0; i < waits.meetings.count; i++)
        blame_members(&waits.meetings.at[i], calls);
    free(calls);
}

void find_waits(void)
{
    previous_answers = allocate_indexes(run.lanes.count);
    waits.of_event = allocate_indexes(run.events.count);
    for (const struct traced_lane *lane = run.lanes.at; lane < run.lanes.at + run.lanes.count;
         lane++) {
        list_waits(lane);
        if (lane->event_count && !lane->thread && !world_of(process_at(lane->process))->number)
            waits.all_started_ns =
                MAX(waits.all_started_ns, run.events.at[lane->first_event].end_ns);
    }
    find_meetings();
    each_message(blame_sender);
    for (int i = 0; i < run.sightings.count; i++)
        blame_start(run.sightings.at[i].probe, LATE_SEND, run.sightings.at[i].send);
    blame_meetings();
    blame_epochs();
    blame_locks();
    each_message(blame_receiver);
    each_message(blame_absence);
}
