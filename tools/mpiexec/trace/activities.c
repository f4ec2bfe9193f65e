/* Numbers the activities, and knows which one each call and each gap between calls is. */
#include "tools/mpiexec/trace/activities.h"

#include "call_ids.h"

static struct table activities;

/* By event. */
static int *computing_activity, *call_activity;

static double *starving_shares;

static int activity_number(struct activity activity)
{
    static int recent[256];
    int *number = &recent[(unsigned)(activity.to * 31 + activity.from * 7 + (int)activity.kind) %
                          LENGTH(recent)];
    if (*number >= activity_count() ||
        memcmp(activity_at(*number), &activity, sizeof activity) != 0)
        *number = table_number(&activities, &activity, sizeof activity);
    return *number;
}

const struct activity *activity_at(int number)
{
    return activities.entries.at[number]->bytes;
}

int activity_count(void)
{
    return activities.entries.count;
}

int computing_before(int event)
{
    return computing_activity[event];
}

int activity_of_call(int event)
{
    return call_activity[event];
}

int activity_of_hold(const struct epoch *lock)
{
    return activity_number((struct activity){ACTIVITY_HOLDING, run.events.at[lock->opened_by].spot,
                                             run.events.at[lock->closed_by].spot});
}

static bool is_start_up(int spot)
{
    int id = spot_info(spot)->base_id;
    return id == CALL_ID_INIT || id == CALL_ID_INIT_THREAD || id == CALL_ID_SESSION_INIT ||
           id == CALL_ID_COMM_SPAWN || id == CALL_ID_COMM_SPAWN_MULTIPLE ||
           id == CALL_ID_FINALIZE || id == CALL_ID_SESSION_FINALIZE;
}

double starving_share(int lane)
{
    return starving_shares[lane];
}

uint64_t late_until_ns(int index)
{
    const struct event *event = &run.events.at[index];
    const struct wait_state *wait = wait_of(index);
    uint64_t ended_ns = wait ? wait->ended_ns : 0;
    return MAX(MIN(event->start_ns + event->waiting_ns, ended_ns), event->start_ns);
}

/* A listener, say. */
static bool is_in_background(const struct event *event)
{
    const struct traced_lane *lane = &run.lanes.at[event->lane];
    int main_lane = run.first_lanes.at[lane->process];
    return lane->thread && event->waiting_ns > (event->end_ns - event->start_ns) / 2 &&
           event_at(main_lane, event->end_ns) > event_at(main_lane, event->start_ns);
}

static int study_call(int index)
{
    const struct event *event = &run.events.at[index];
    /* What ended a call after the cut is not in the log. */
    if (is_start_up(event->spot) || event->unfinished || (run.is_cut && event->end_ns > run.cut_ns))
        return NO_LOSS;
    if (is_in_background(event))
        return IN_BACKGROUND;
    bool is_vain = event->in_vain && wait_of(index)->culprit < 0;
    return activity_number(
        (struct activity){is_vain ? ACTIVITY_POLLING : ACTIVITY_CALL, -1, event->spot});
}

/* mpi4py asks for sizes and the like by itself. A script knows nothing of such calls. */
static bool bounds_stretch(int index)
{
    const struct spot *spot = &run.spots.at[index];
    return !spot->place->is_python || is_start_up(index) || communicates(site_info(spot->site));
}

/* Names the computing before each call from `first` to `last`. */
static void number_stretch(int first, int last, int from_spot)
{
    const struct event *event = &run.events.at[last];
    int activity =
        from_spot < 0 && !run.lanes.at[event->lane].thread
            ? NO_LOSS
            : activity_number((struct activity){ACTIVITY_COMPUTING, from_spot, event->spot});
    for (int i = first; i <= last; i++)
        computing_activity[i] = activity;
}

static void study_lane(int index)
{
    const struct traced_lane *lane = &run.lanes.at[index];
    double in_calls_ns = 0, starved_ns = lane->log ? (double)lane->log->starved_ns : 0;
    int unnamed = lane->first_event, limit = unnamed + lane->event_count, spot = -1;
    for (int i = lane->first_event; i < limit; i++) {
        const struct event *event = &run.events.at[i];
        if (event->nested)
            continue;
        if (bounds_stretch(event->spot)) {
            number_stretch(unnamed, i, spot);
            unnamed = i + 1;
            spot = event->spot;
        }
        call_activity[i] = study_call(i);
        in_calls_ns += (double)(event->end_ns - late_until_ns(i));
        starved_ns -= event->starved_ns;
    }
    if (unnamed < limit)
        number_stretch(unnamed, limit - 1, spot);
    /* The kernel's figure covers the whole run, even where the log does not. */
    if (run.is_cut && lane->ended_ns > run.cut_ns)
        starved_ns *= (double)run.cut_ns / (double)lane->ended_ns;
    starving_shares[index] = MIN(MAX(starved_ns, 0) / (in_calls_ns + 1), 1);
}

void find_activities(void)
{
    for (enum activity_kind kind = 0; kind < ACTIVITY_COMPUTING; kind++)
        activity_number((struct activity){kind, -1, -1});
    computing_activity = allocate_indexes(run.events.count);
    call_activity = allocate_indexes(run.events.count);
    starving_shares = allocate((size_t)run.lanes.count + 1, sizeof *starving_shares);
    for (int lane = 0; lane < run.lanes.count; lane++)
        study_lane(lane);
    for (int i = 0; i < run.epochs.count; i++)
        if (run.epochs.at[i].kind <= EPOCH_LOCK_ALL && run.epochs.at[i].closed_by >= 0)
            activity_of_hold(&run.epochs.at[i]);
}
