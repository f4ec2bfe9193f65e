/* Charges each wait to its root causes.
 *
 * One path leads to the start of a wait, and another to the call that ends it. From where they
 * part, the second is longer by just the wait. So take away from it all that the first has too,
 * and charge the wait to what is left. Neither path holds any waiting, so these are root causes.
 */
#include "tools/mpiexec/trace/delays.h"

#include "tools/mpiexec/trace/time_profile.h"

#include <math.h>

/* These bound the time of the analysis, even if a thousand ranks wait for one that makes a million
 * calls. A wait's profiles look at a few calls, and at its part of the shared ones. */
#define MOST_WAITS 20000
#define LEAST_CALLS 32
#define SHARED_CALLS 1e6
#define LONGEST_LOOK_BACK 256 /* in waits */
#define LEAST_COMPARED 0.002  /* of a path's time */

/* Of a wait, for its rank to count as having waited for an activity. */
#define LEAST_PART 0.05

static struct delay_cost *costs;
static struct time_profile late, punctual; /* of the wait that is being charged */

/* ---- Where to begin ---- */

/* From a leg backwards: when its lane last waited for the other, or 0. */
static uint64_t last_waited_ns(int leg, int other_lane, uint64_t since_ns)
{
    for (int i = leg; leg - i < LONGEST_LOOK_BACK && legs[i].start_ns > since_ns; i--)
        if (legs[legs[i].parent].lane == other_lane)
            return legs[i].start_ns;
    return since_ns;
}

/* A manager's path and a worker's may have parted long ago. But whatever came before one last
 * waited for the other has been charged then. */
static uint64_t comparison_start_ns(struct path_end own, struct path_end other)
{
    uint64_t ns = parting_ns(own, other);
    int lane = legs[own.leg].lane, other_lane = legs[other.leg].lane;
    /* In a pipeline, the stages that both paths cross must cancel out whole. */
    if (legs[legs[own.leg].parent].lane == other_lane)
        return ns;
    ns = last_waited_ns(own.leg, other_lane, ns);
    return last_waited_ns(path_to(other_lane, own.ns).leg, lane, ns);
}

/* ---- What both paths have ---- */

static void cancel(struct amount *first, struct amount *second)
{
    double ns = MIN(first->ns, second->ns);
    first->ns -= ns;
    second->ns -= ns;
}

/* How unlikely it is that two amounts are the same work. It is negative for one activity. Ranks
 * that do the same often end it with different calls, such as a send and a receive, so other
 * stretches of a like length count too. */
static double unlikeness(const struct amount *first, const struct amount *second)
{
    const struct activity *one = activity_at(first->activity),
                          *other = activity_at(second->activity);
    double difference = fabs(first->ns - second->ns) / MAX(first->ns, second->ns);
    if (first->activity == second->activity)
        return difference - 1;
    if (one->kind != ACTIVITY_COMPUTING || other->kind != ACTIVITY_COMPUTING)
        return INFINITY;
    return difference + (one->from == other->from || one->to == other->to ? 0 : 0.25);
}

/* The amount of the late path that is likest to this one, if any is below the limit. */
static struct amount *likest(const struct amount *own, double limit)
{
    struct amount *best = NULL;
    for (struct amount *other = late.at; other < late.at + late.count; other++) {
        double score = other->ns > 0 ? unlikeness(own, other) : limit;
        if (score < limit) {
            limit = score;
            best = other;
        }
    }
    return best;
}

static void cancel_likest(double limit, double least_ns)
{
    for (struct amount *own = punctual.at; own < punctual.at + punctual.count; own++)
        for (struct amount *other; own->ns > least_ns && (other = likest(own, limit));)
            cancel(own, other);
}

/* First what one rank did on both paths, then the same activity of other ranks, then the rest. */
static void cancel_common_work(double span_ns)
{
    for (int own = 0, other = 0; own < punctual.count && other < late.count;) {
        int order = compare_amounts(&punctual.at[own], &late.at[other]);
        if (order == 0)
            cancel(&punctual.at[own], &late.at[other]);
        own += order <= 0;
        other += order >= 0;
    }
    cancel_likest(0, LEAST_COMPARED * span_ns);
    cancel_likest(INFINITY, LEAST_COMPARED * span_ns);
}

/* ---- Charging ---- */

/* Whether the waiting rank had the same to do once its wait was over, which makes a chain. */
static bool comes_next(const struct wait_state *wait, int activity)
{
    const struct traced_lane *lane = &run.lanes.at[run.events.at[wait->last].lane];
    int limit = MIN(lane->first_event + lane->event_count, wait->last + NEARBY_CALLS);
    for (int i = wait->last; i < limit && wait->lateness <= LATE_RECEIVE; i++)
        if (activity_of_call(i) == activity || (i > wait->last && computing_before(i) == activity))
            return true;
    return false;
}

static void charge_process(const struct amount *amount, double ns)
{
    struct delay_cost *cost = &costs[amount->activity];
    if (!cost->by_process)
        cost->by_process = allocate((size_t)run.first_lanes.count, sizeof *cost->by_process);
    cost->by_process[run.lanes.at[amount->longest.lane].process] += ns;
    double piece_ns = ns * MIN((double)span_length_ns(amount->longest) / amount->ns, 1);
    if (piece_ns > cost->worst_ns) {
        cost->worst_ns = piece_ns;
        cost->worst = amount->longest;
    }
}

static void charge(int wait, const struct amount *amount, double share, double wait_ns)
{
    const struct wait_state *held_up = &waits.all.at[amount->ends_wait];
    struct delay_cost *cost = &costs[amount->activity];
    double ns = share * wait_ns;
    cost->waiting_ns += ns;
    cost->direct_ns += amount->ends_wait == wait ? ns : 0;
    charge_process(amount, ns);
    if (share > LEAST_PART && held_up->lateness != LATE_FINALIZE)
        process_set_add(&cost->waiters, event_process(held_up->first));
    if (comes_next(held_up, amount->activity)) {
        cost->serial_ns += ns;
        uint64_t length_ns = held_up->ended_ns - wait_start_ns(held_up);
        if (length_ns > cost->longest_serial_ns) {
            cost->longest_serial_ns = length_ns;
            cost->longest_serial = amount->ends_wait;
        }
    }
    struct delay_effect *effect = &cost->effects[held_up->lateness];
    if (ns > effect->longest_ns)
        *effect = (struct delay_effect){effect->ns, ns, amount->ends_wait};
    effect->ns += ns;
}

static int lock_wait;

/* All that a holder does keeps the others out, however much they have done themselves. */
static void add_hold(struct lane_span span, int weight)
{
    static struct time_profile hold;
    struct path_end holder = path_to(span.lane, span.to_ns);
    holder.ends_wait = lock_wait;
    measure_path(&hold, holder, span.from_ns, LEAST_CALLS);
    add_profile(&late, &hold, weight);
}

static void measure_excess(int leg, int most_calls)
{
    const struct wait_state *wait = &waits.all.at[legs[leg].wait];
    if (wait->lateness == LATE_UNLOCK) {
        late.count = 0;
        lock_wait = legs[leg].wait;
        each_hold(wait, most_calls, add_hold);
        merge_amounts(&late);
        return;
    }
    struct path_end own = {leg - 1, wait_start_ns(wait), -1}, other = path_before(leg);
    uint64_t from_ns = comparison_start_ns(own, other);
    measure_path(&punctual, own, from_ns, most_calls);
    measure_path(&late, other, from_ns, most_calls);
    cancel_common_work((double)(other.ns - from_ns));
}

static void charge_waits(void)
{
    double all_waiting_ns = 0, *wait_ns = allocate((size_t)leg_count, sizeof *wait_ns);
    for (int leg = 0; leg < leg_count; leg++)
        if (legs[leg].wait >= 0)
            all_waiting_ns += wait_ns[leg] = late_ns(&waits.all.at[legs[leg].wait]);
    /* Among very many waits, a short one may stand for those before it too. */
    double ns = 0, least_ns = leg_count > MOST_WAITS ? all_waiting_ns / MOST_WAITS : 0;
    for (int leg = 0; leg < leg_count; leg++) {
        ns += wait_ns[leg];
        if (wait_ns[leg] <= 0 || ns < least_ns)
            continue;
        measure_excess(leg, LEAST_CALLS + (int)(SHARED_CALLS * ns / all_waiting_ns));
        double excess_ns = 0;
        for (int i = 0; i < late.count; i++)
            excess_ns += late.at[i].ns;
        for (int i = 0; i < late.count; i++)
            if (late.at[i].ns > 0)
                charge(legs[leg].wait, &late.at[i], late.at[i].ns / excess_ns, ns);
        ns = 0;
    }
    free(wait_ns);
}

/* A lane also loses its own time in calls. */
static void charge_calls(int lane)
{
    measure_calls(&late, lane);
    for (int i = 0; i < late.count; i++) {
        costs[late.at[i].activity].own_ns += late.at[i].ns;
        charge_process(&late.at[i], late.at[i].ns);
    }
}

struct delay_cost *find_delay_costs(void)
{
    find_legs();
    find_activities();
    costs = allocate((size_t)activity_count(), sizeof *costs);
    for (int lane = 0; lane < run.lanes.count; lane++)
        charge_calls(lane);
    charge_waits();
    return costs;
}
