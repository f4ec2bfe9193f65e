/* Follows each wait back to its root causes.
 *
 * Two ranks were in step when one last waited for the other. If one of them is late now, it has
 * spent more time since then on something. So compare their profiles over that interval, and charge
 * the wait to the late rank's excess. Where that excess is waiting, the charge goes on to those
 * waits. They are earlier, so going through the run backwards settles everything.
 */
#include "tools/mpiexec/trace/delays.h"

#include "call_ids.h"
#include "tools/mpiexec/trace/time_profile.h"

/* These keep the time of the analysis in proportion to the log, even if a thousand ranks wait for
 * one that makes a million calls. A wait's profiles look at a few calls, and at its part of the
 * shared ones. */
#define LONGEST_LOOK_BACK 256
#define LEAST_CALLS 16
#define SHARED_CALLS 2e6

/* A call can end another rank's wait just before its own is over; that takes another sweep. */
#define SWEEPS 3

/* Of a wait, for its rank to count as having waited for an activity. */
#define LEAST_PART 0.05

static struct delay_cost *costs;
static double *own_ns, *charged_ns; /* by wait: not yet passed on */
static int *meeting_left_by;        /* by event, if no rank can leave it before all have come */

static struct time_profile late, punctual; /* of the wait that is being settled */
static double all_waiting_ns = 1;

/* ---- The interval ---- */

static int compare_ints(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static int *lanes_by_meeting; /* like the memberships, but each meeting's in the order of lanes */

static void study_meetings(void)
{
    meeting_left_by = allocate_indexes(run.events.count);
    lanes_by_meeting = allocate_indexes(waits.memberships.count);
    for (int i = 0; i < waits.meetings.count; i++) {
        const struct traced_meeting *meeting = &waits.meetings.at[i];
        const struct call_info *info = spot_info(meeting->spot);
        if (!(info->flags & CALL_WAITS_FOR_ALL) && info->base_id != CALL_ID_WIN_FENCE)
            continue;
        for (int j = meeting->first; j < meeting->first + meeting->count; j++) {
            const struct membership *member = &waits.memberships.at[j];
            if (member->departure != member->arrival || !(info->flags & CALL_PERSISTENT))
                meeting_left_by[member->departure] = i;
            lanes_by_meeting[j] = run.events.at[member->arrival].lane;
        }
        qsort(lanes_by_meeting + meeting->first, (size_t)meeting->count, sizeof(int), compare_ints);
    }
}

/* When the event had its lane in step with the other, or 0. */
static uint64_t in_step_ns(int event, int other_lane)
{
    const struct wait_state *wait = wait_of(event);
    if (wait && wait->culprit >= 0 && run.events.at[wait->culprit].lane == other_lane)
        return wait->ended_ns;
    if (meeting_left_by[event] < 0)
        return 0;
    const struct traced_meeting *meeting = &waits.meetings.at[meeting_left_by[event]];
    int last = waits.memberships.at[meeting->first + meeting->count - 1].arrival;
    return bsearch(&other_lane, lanes_by_meeting + meeting->first, (size_t)meeting->count,
                   sizeof(int), compare_ints)
               ? run.events.at[last].start_ns
               : 0;
}

/* The latest such time of a lane up to `until_ns`, if it is after `since_ns`. */
static uint64_t look_back(int lane, int other_lane, uint64_t since_ns, uint64_t until_ns)
{
    int latest = event_at(lane, until_ns);
    for (int i = latest; i >= run.lanes.at[lane].first_event; i--) {
        uint64_t end_ns = run.events.at[i].end_ns, ns = in_step_ns(i, other_lane);
        if (end_ns <= since_ns && !run.events.at[i].nested)
            break;
        if (ns && ns <= until_ns)
            return MAX(ns, since_ns);
        if (latest - i == LONGEST_LOOK_BACK)
            return MAX(MIN(end_ns, until_ns), since_ns);
    }
    return since_ns;
}

/* ---- Charging ---- */

static void measure_both(int index)
{
    const struct wait_state *wait = &waits.all.at[index];
    int lane = run.events.at[wait->first].lane, other = run.events.at[main_culprit(wait)].lane;
    int most_calls = LEAST_CALLS + (int)(SHARED_CALLS * own_ns[index] / all_waiting_ns);
    uint64_t start_ns = wait_start_ns(wait);
    /* All that a lock's holder does keeps the others out, however much they have done. */
    struct path_piece own = {lane, start_ns, start_ns};
    struct path_piece span = {other, wait->held_from_ns, wait->held_until_ns};
    if (wait->lateness != LATE_UNLOCK) {
        own.from_ns = look_back(other, lane, look_back(lane, other, 0, start_ns), start_ns);
        span = (struct path_piece){other, own.from_ns, wait->ended_ns};
    }
    measure_profile(&punctual, own, most_calls);
    measure_profile(&late, span, most_calls);
}

static double excess_ns(const struct amount *amount)
{
    return MAX(amount->ns - time_in(&punctual, amount->activity), 0);
}

/* Whether the waiting rank had yet to do the same, which is what makes a chain. */
static bool comes_next(const struct wait_state *wait, const struct amount *amount)
{
    const struct traced_lane *lane = &run.lanes.at[run.events.at[wait->last].lane];
    int limit = MIN(lane->first_event + lane->event_count, wait->last + NEARBY_CALLS);
    for (int i = wait->last; i < limit && excess_ns(amount) > amount->ns / 2; i++)
        if (activity_of_call(i) == amount->activity ||
            (i > wait->last && computing_before(i) == amount->activity))
            return true;
    return false;
}

static void charge_process(struct delay_cost *cost, int lane, const struct amount *amount,
                           double ns)
{
    if (!cost->by_process)
        cost->by_process = allocate((size_t)run.first_lanes.count, sizeof *cost->by_process);
    cost->by_process[run.lanes.at[lane].process] += ns;
    double piece_ns = ns * MIN((double)(amount->to_ns - amount->from_ns) / amount->ns, 1);
    if (piece_ns > cost->worst_ns) {
        cost->worst_ns = piece_ns;
        cost->worst = (struct path_piece){lane, amount->from_ns, amount->to_ns};
    }
}

/* The many short steps under a lock are one cause. */
static struct amount as_charged(const struct wait_state *wait, const struct amount *amount)
{
    double held_ns = (double)(late.span.to_ns - late.span.from_ns);
    enum activity_kind kind = activity_at(amount->activity)->kind;
    if (wait->lateness != LATE_UNLOCK || kind < ACTIVITY_COMPUTING ||
        (kind == ACTIVITY_COMPUTING && amount->ns > held_ns / 2))
        return *amount;
    return (struct amount){activity_of_holder(wait), held_ns, late.span.from_ns, late.span.to_ns};
}

static void charge_activity(int index, const struct amount *amount, double share)
{
    const struct wait_state *wait = &waits.all.at[index];
    struct amount charged = as_charged(wait, amount);
    struct delay_cost *cost = &costs[charged.activity];
    double direct_ns = share * own_ns[index], ns = direct_ns + share * charged_ns[index];
    cost->waiting_ns += ns;
    cost->direct_ns += direct_ns;
    if (wait->lateness <= LATE_RECEIVE && comes_next(wait, amount)) {
        cost->serial_ns += direct_ns;
        if (own_ns[index] > cost->longest_serial_ns) {
            cost->longest_serial_ns = own_ns[index];
            cost->longest_serial = index;
        }
    }
    if (share > LEAST_PART && wait->lateness != LATE_FINALIZE)
        process_set_add(&cost->waiters, event_process(wait->first));
    charge_process(cost, late.span.lane, &charged, ns);

    struct delay_effect *effect = &cost->effects[wait->lateness];
    if (direct_ns > effect->longest_ns || effect->ns == 0)
        *effect = (struct delay_effect){effect->ns, direct_ns, index};
    effect->ns += ns;
}

static void settle(int index)
{
    if (own_ns[index] + charged_ns[index] <= 0)
        return;
    measure_both(index);
    double waited_ns = MAX(late.waited_ns - punctual.waited_ns, 0), all_ns = waited_ns;
    for (int i = 0; i < late.amounts.count; i++)
        all_ns += excess_ns(&late.amounts.at[i]);
    for (int i = 0; i < late.amounts.count; i++)
        if (excess_ns(&late.amounts.at[i]) > 0)
            charge_activity(index, &late.amounts.at[i], excess_ns(&late.amounts.at[i]) / all_ns);
    double passed_on_ns =
        waited_ns > 0 ? (own_ns[index] + charged_ns[index]) * waited_ns / all_ns : 0;
    for (int i = 0; i < late.waited.count; i++)
        charged_ns[late.waited.at[i].wait] += passed_on_ns * late.waited.at[i].ns / late.waited_ns;
    own_ns[index] = charged_ns[index] = 0;
}

/* A lane loses its own time in waits and in calls. */
static void count_own_time(int lane)
{
    static struct time_profile whole = {.leaves_out_computing = true};
    measure_profile(&whole, (struct path_piece){lane, 0, run.cut_ns}, run.events.count);
    all_waiting_ns += whole.waited_ns;
    for (int i = 0; i < whole.waited.count; i++)
        own_ns[whole.waited.at[i].wait] += whole.waited.at[i].ns;
    for (int i = 0; i < whole.amounts.count; i++) {
        const struct amount *amount = &whole.amounts.at[i];
        costs[amount->activity].own_ns += amount->ns;
        charge_process(&costs[amount->activity], lane, amount, amount->ns);
    }
}

static int compare_latest_first(const void *left, const void *right)
{
    const struct wait_state *first = &waits.all.at[*(const int *)right];
    const struct wait_state *second = &waits.all.at[*(const int *)left];
    ORDER_BY(ended_ns);
    ORDER_BY(first);
    return 0;
}

struct delay_cost *find_delay_costs(void)
{
    find_activities();
    study_meetings();
    costs = allocate((size_t)activity_count(), sizeof *costs);
    own_ns = allocate((size_t)waits.all.count + 1, sizeof *own_ns);
    charged_ns = allocate((size_t)waits.all.count + 1, sizeof *charged_ns);
    for (int lane = 0; lane < run.lanes.count; lane++)
        count_own_time(lane);

    ARRAY_OF(int) order = {0};
    for (int i = 0; i < waits.all.count; i++)
        if (waits.all.at[i].culprit >= 0)
            PUSH(order, i);
    SORT(order, compare_latest_first);
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int i = 0; i < order.count; i++)
            settle(order.at[i]);
    free(order.at);
    return costs;
}
