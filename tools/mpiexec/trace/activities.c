/* Divides a lane's time among activities and wait states. */
#include "tools/mpiexec/trace/activities.h"

#include "call_ids.h"

static struct table activities;
static int start_up, starving;

/* By event. */
static int *computing_activity, *call_activity;

/* By lane: the part of its time in calls, late ranks apart, in which it had no core. */
static double *starving_share;

static int activity_number(struct activity activity)
{
    return table_number(&activities, &activity, sizeof activity);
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

/* The end of the part of a call in which it waited for a late rank. Waiting is taken to come
 * first in a call, as the page draws it. */
static uint64_t late_until_ns(int index)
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
                ? start_up
                : activity_number((struct activity){ACTIVITY_COMPUTING, spot, event->spot});
        spot = event->spot;
        bool is_vain = event->in_vain && wait_of(i)->culprit < 0;
        call_activity[i] = is_start_up(spot) || event->unfinished
                               ? start_up
                               : activity_number((struct activity){
                                     is_vain ? ACTIVITY_POLLING : ACTIVITY_CALL, -1, spot});
        in_calls_ns += (double)(event->end_ns - late_until_ns(i));
        starved_ns -= event->starved_ns;
    }
    /* The kernel's figure covers the whole run, even where the log does not. */
    if (run.is_cut && lane->ended_ns > run.cut_ns)
        starved_ns *= (double)run.cut_ns / (double)lane->ended_ns;
    starving_share[index] = MIN(MAX(starved_ns, 0) / (in_calls_ns + 1), 1);
}

void find_activities(void)
{
    start_up = activity_number((struct activity){ACTIVITY_START_UP, -1, -1});
    starving = activity_number((struct activity){ACTIVITY_STARVING, -1, -1});
    computing_activity = allocate_indexes(run.events.count);
    call_activity = allocate_indexes(run.events.count);
    starving_share = allocate((size_t)run.lanes.count + 1, sizeof *starving_share);
    for (int lane = 0; lane < run.lanes.count; lane++)
        study_lane(lane);
    for (int i = 0; i < waits.all.count; i++)
        if (waits.all.at[i].lateness == LATE_UNLOCK)
            activity_of_holder(&waits.all.at[i]);
}

/* ---- Profiles ---- */

static double overlap_ns(const struct time_profile *profile, uint64_t from_ns, uint64_t to_ns)
{
    from_ns = MAX(from_ns, profile->from_ns);
    to_ns = MIN(to_ns, profile->to_ns);
    return to_ns > from_ns ? (double)(to_ns - from_ns) : 0;
}

static void add_amount(struct time_profile *profile, int activity, uint64_t from_ns, uint64_t to_ns,
                       double share)
{
    double ns = share * overlap_ns(profile, from_ns, to_ns);
    if (ns <= 0)
        return;
    if (profile->amount_of[activity] < 0)
        profile->amount_of[activity] =
            PUSH(profile->amounts, (struct amount){.activity = activity});
    struct amount *amount = &profile->amounts.at[profile->amount_of[activity]];
    amount->ns += ns;
    if (ns > amount->longest_ns)
        *amount = (struct amount){activity, amount->ns, ns, from_ns, to_ns};
}

/* While ranks are still being started, that is what takes the cores and holds up the calls. */
static void add_after_start_up(struct time_profile *profile, int activity, uint64_t from_ns,
                               uint64_t to_ns, double share)
{
    add_amount(profile, start_up, from_ns, MIN(to_ns, waits.all_started_ns), share);
    add_amount(profile, activity, MAX(from_ns, waits.all_started_ns), to_ns, share);
}

static void add_waiting(struct time_profile *profile, int event, uint64_t from_ns, uint64_t to_ns)
{
    double ns = overlap_ns(profile, from_ns, to_ns);
    if (ns > 0)
        PUSH(profile->waited, (struct part_of_wait){waits.of_event[event], ns});
    profile->waited_ns += ns;
}

static void add_gap(struct time_profile *profile, int index, uint64_t from_ns)
{
    const struct event *event = &run.events.at[index];
    const struct wait_state *wait = wait_of(index);
    if (from_ns >= event->start_ns)
        return;
    /* A sleep between two polls is a way to wait. */
    if (event->has_napped && wait && wait->culprit >= 0) {
        uint64_t until_ns = MAX(MIN(event->start_ns, wait->ended_ns), from_ns);
        add_waiting(profile, index, from_ns, until_ns);
        from_ns = until_ns;
    }
    if (profile->leaves_out_computing)
        return;
    double share = MIN(event->starved_ns / (double)(event->start_ns - from_ns + 1), 1);
    add_amount(profile, computing_activity[index], from_ns, event->start_ns, 1 - share);
    add_after_start_up(profile, starving, from_ns, event->start_ns, share);
}

static void add_call(struct time_profile *profile, int index)
{
    const struct event *event = &run.events.at[index];
    uint64_t until_ns = late_until_ns(index);
    double share = call_activity[index] == start_up ? 0 : starving_share[event->lane];
    add_waiting(profile, index, event->start_ns, until_ns);
    add_after_start_up(profile, call_activity[index], until_ns, event->end_ns, 1 - share);
    add_after_start_up(profile, starving, until_ns, event->end_ns, share);
}

void measure_profile(struct time_profile *profile, int lane, uint64_t from_ns, uint64_t to_ns)
{
    if (!profile->amount_of)
        profile->amount_of = allocate_indexes(activity_count());
    for (int i = 0; i < profile->amounts.count; i++)
        profile->amount_of[profile->amounts.at[i].activity] = -1;
    profile->amounts.count = profile->waited.count = 0;
    profile->waited_ns = 0;
    profile->lane = lane;
    profile->from_ns = from_ns;
    profile->to_ns = to_ns;

    int first = run.lanes.at[lane].first_event, limit = first + run.lanes.at[lane].event_count;
    int i = MAX(event_at(lane, from_ns), first);
    while (i > first && run.events.at[i].nested)
        i--;
    /* The first event began by `from_ns`, unless the lane itself had not. */
    for (uint64_t reached_ns = from_ns; i < limit && reached_ns < to_ns; i++) {
        if (run.events.at[i].nested)
            continue;
        add_gap(profile, i, reached_ns);
        add_call(profile, i);
        reached_ns = run.events.at[i].end_ns;
    }
}
