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

int activity_of_holder(const struct wait_state *wait)
{
    return activity_number((struct activity){ACTIVITY_HOLDING,
                                             run.events.at[wait->held->opened_by].spot,
                                             run.events.at[wait->held->closed_by].spot});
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
    uint64_t ended_ns = wait && wait->culprit >= 0 ? wait->ended_ns : 0;
    return MAX(MIN(event->start_ns + event->waiting_ns, ended_ns), event->start_ns);
}

static void study_lane(int index)
{
    const struct traced_lane *lane = &run.lanes.at[index];
    double in_calls_ns = 0, starved_ns = lane->log ? (double)lane->log->starved_ns : 0;
    for (int i = lane->first_event, spot = -1; i < lane->first_event + lane->event_count; i++) {
        const struct event *event = &run.events.at[i];
        if (event->nested)
            continue;
        computing_activity[i] =
            spot < 0 && !lane->thread
                ? START_UP
                : activity_number((struct activity){ACTIVITY_COMPUTING, spot, event->spot});
        spot = event->spot;
        bool is_vain = event->in_vain && wait_of(i)->culprit < 0;
        call_activity[i] = is_start_up(spot) || event->unfinished
                               ? START_UP
                               : activity_number((struct activity){
                                     is_vain ? ACTIVITY_POLLING : ACTIVITY_CALL, -1, spot});
        in_calls_ns += (double)(event->end_ns - late_until_ns(i));
        starved_ns -= event->starved_ns;
    }
    /* The kernel's figure covers the whole run, even where the log does not. */
    if (run.is_cut && lane->ended_ns > run.cut_ns)
        starved_ns *= (double)run.cut_ns / (double)lane->ended_ns;
    starving_shares[index] = MIN(MAX(starved_ns, 0) / (in_calls_ns + 1), 1);
}

void find_activities(void)
{
    activity_number((struct activity){ACTIVITY_START_UP, -1, -1});
    activity_number((struct activity){ACTIVITY_STARVING, -1, -1});
    computing_activity = allocate_indexes(run.events.count);
    call_activity = allocate_indexes(run.events.count);
    starving_shares = allocate((size_t)run.lanes.count + 1, sizeof *starving_shares);
    for (int lane = 0; lane < run.lanes.count; lane++)
        study_lane(lane);
    for (int i = 0; i < waits.all.count; i++)
        if (waits.all.at[i].lateness == LATE_UNLOCK)
            activity_of_holder(&waits.all.at[i]);
}
