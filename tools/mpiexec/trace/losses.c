/* Ranks the causes of waiting, and tells the patterns that have a name. */
#include "tools/mpiexec/trace/losses.h"

#include "tools/mpiexec/options/options.h"
#include "tools/mpiexec/report/report.h"

/* Of all ranks' time. With a core for each rank, a moment without one is only noise. */
#define LEAST_SHARE 0.01
#define LEAST_SHARE_OF_SPARE_CORES 0.1

/* For each rank: what a few page faults or a first printf cost. */
#define NOISE_NS 250e3

/* Of the first culprit's cost. */
#define LEAST_CULPRIT 0.25

/* In peers: with fewer, a tree gains nothing. */
#define LEAST_LOOP 3

struct lost_times losses;

static const double *cost_by_process;

static int compare_culprits(const void *left, const void *right)
{
    double first = cost_by_process[*(const int *)left],
           second = cost_by_process[*(const int *)right];
    return first == second ? *(const int *)left - *(const int *)right : first < second ? 1 : -1;
}

static void find_culprits(struct lost_time *loss)
{
    double most_ns = 0;
    cost_by_process = loss->cost->by_process;
    for (int process = 0; process < run.first_lanes.count; process++)
        most_ns = MAX(most_ns, cost_by_process[process]);
    for (int process = 0; process < run.first_lanes.count; process++)
        if (cost_by_process[process] >= LEAST_CULPRIT * most_ns)
            PUSH(loss->culprits, process);
    SORT(loss->culprits, compare_culprits);
}

/* Whatever makes one rank late also keeps all others in MPI_Finalize, so that says least. */
static enum lateness main_effect(const struct delay_cost *cost)
{
    enum lateness most = 0;
    for (enum lateness each = 0; each < LATE_FINALIZE; each++)
        most = cost->effects[each].ns > cost->effects[most].ns ? each : most;
    return 2 * run.first_lanes.count * cost->effects[most].ns < cost->effects[LATE_FINALIZE].ns
               ? LATE_FINALIZE
               : most;
}

static const struct wait_state *longest_wait(const struct delay_cost *cost)
{
    return &waits.all.at[cost->effects[main_effect(cost)].longest];
}

static const struct wait_state *wait_before(int event)
{
    int first = MAX(run.lanes.at[run.events.at[event].lane].first_event, event - NEARBY_CALLS);
    while (event-- > first)
        if (wait_of(event) && wait_of(event)->culprit >= 0)
            return wait_of(event);
    return NULL;
}

/* Ranks pass messages on in a tree too, but only as often as the logarithm of their number. */
static bool is_chain(const struct lost_time *loss)
{
    const struct delay_cost *cost = loss->cost;
    if (loss->culprits.count < 2 || cost->serial_ns <= cost->waiting_ns / 3)
        return false;
    struct process_set passed = {0};
    int reached = 1;
    for (const struct wait_state *wait = &waits.all.at[cost->longest_serial];
         wait && wait->lateness <= LATE_RECEIVE && reached <= run.first_lanes.count;
         wait = wait_before(wait->culprit)) {
        process_set_add(&passed, event_process(wait->first));
        if (process_set_has(&passed, event_process(wait->culprit)))
            break;
        reached *= 2;
    }
    return reached > run.first_lanes.count;
}

/* mpi4py makes some collectives out of sends and receives. */
static bool is_in_collective(int event)
{
    const struct spot *spot = &run.spots.at[run.events.at[event].spot];
    const struct method *method = method_at(spot->place, spot->site);
    return method && call_table[method->meaning].flags & CALL_COLLECTIVE;
}

/* Whether one rank's calls at one spot have had more peers than the root of a tree would. */
static bool is_loop(const struct lost_time *loss, bool as_sender)
{
    if (loss->culprits.count != 1)
        return false;
    int process = loss->culprits.at[0], spot = loss->activity->to;
    struct process_set peers = {0};
    for (const struct arrow *arrow = run.arrows.at; arrow < run.arrows.at + run.arrows.count;
         arrow++) {
        int own = as_sender ? arrow->from_event : arrow->to_event;
        if (arrow->kind == ARROW_MESSAGE && arrow->to_event >= 0 &&
            run.events.at[own].spot == spot && event_process(own) == process)
            process_set_add(&peers, event_process(as_sender ? arrow->to_event : arrow->from_event));
    }
    int count = count_ranks(&peers);
    return count >= LEAST_LOOP && 1 << MIN(count - 1, 16) >= run.first_lanes.count;
}

static enum loss_kind kind_of_call(const struct lost_time *loss)
{
    if (loss->cost->waiting_ns > loss->cost->own_ns / 2) {
        if (is_chain(loss))
            return LOST_TO_CHAIN;
        if (is_loop(loss, true))
            return LOST_TO_SEND_LOOP;
        if (is_loop(loss, false))
            return LOST_TO_RECEIVE_LOOP;
    }
    return communicates(spot_info(loss->activity->to)) ? LOST_TO_COMMUNICATION : LOST_TO_OVERHEAD;
}

static enum loss_kind kind_of_computing(const struct lost_time *loss)
{
    static const enum loss_kind kinds[LATENESSES] = {
        [LATE_SEND] = LOST_TO_LATE_SENDER,         [LATE_RECEIVE] = LOST_TO_LATE_RECEIVER,
        [LATE_ARRIVAL] = LOST_TO_IMBALANCE,        [LATE_UNLOCK] = LOST_TO_LOCK,
        [LATE_EPOCH] = LOST_TO_LATE_PARTNER,       [LATE_PROGRESS] = LOST_TO_NO_PROGRESS,
        [LATE_FINALIZE] = LOST_TO_IMBALANCE_AT_END};
    const struct wait_state *wait = longest_wait(loss->cost);
    return is_in_collective(wait->last) ? LOST_TO_IMBALANCE
           : is_chain(loss)             ? LOST_TO_CHAIN
                                        : kinds[wait->lateness];
}

static enum loss_kind kind_of(const struct lost_time *loss)
{
    switch (loss->activity->kind) {
    case ACTIVITY_STARVING:
        return LOST_TO_CORES;
    case ACTIVITY_POLLING:
        return LOST_TO_POLLING;
    case ACTIVITY_HOLDING:
        return LOST_TO_LOCK;
    case ACTIVITY_CALL:
        return kind_of_call(loss);
    default:
        return kind_of_computing(loss);
    }
}

static int compare_losses(const void *left, const void *right)
{
    const struct lost_time *first = right, *second = left;
    ORDER_BY(ns);
    return 0;
}

static double least_ns(const struct activity *activity)
{
    bool has_spare_cores = activity->kind == ACTIVITY_STARVING && run.lanes.count <= job->cores;
    double ns = losses.whole_ns * (has_spare_cores ? LEAST_SHARE_OF_SPARE_CORES : LEAST_SHARE);
    bool is_modelled = options.network.bytes_per_second > 0 && activity->kind != ACTIVITY_COMPUTING;
    return is_modelled ? ns : MAX(ns, NOISE_NS * MAX(run.first_lanes.count, 4));
}

/* These options hold ranks in their calls, until the next choice can be made. */
static bool is_held_by_scheduler(const struct activity *activity)
{
    return (options.explore || setting_of_ranks("CHALK_SEED")) &&
           activity->kind != ACTIVITY_COMPUTING;
}

static void consider(const struct activity *activity, const struct delay_cost *cost)
{
    struct lost_time loss = {.ns = cost->waiting_ns + cost->own_ns, activity, cost};
    if (activity->kind < ACTIVITY_STARVING || loss.ns <= least_ns(activity) ||
        is_held_by_scheduler(activity))
        return;
    if (cost->waiting_ns > 0)
        loss.longest_wait = longest_wait(cost);
    find_culprits(&loss);
    loss.kind = kind_of(&loss);
    describe_loss(&loss);
    advise_on_loss(&loss);
    PUSH(losses.all, loss);
}

/* A failed job may have been stuck for far longer than it ran, so this ends with the last call. */
static uint64_t explained_ns(const struct traced_lane *lane)
{
    if (!lane->event_count)
        return 0;
    const struct event *last = &run.events.at[lane->first_event + lane->event_count - 1];
    uint64_t end_ns = run.is_cut         ? MIN(lane->ended_ns, run.cut_ns)
                      : last->unfinished ? last->start_ns
                                         : last->end_ns;
    return end_ns - MIN(lane->began_ns, end_ns);
}

void find_losses(void)
{
    for (int i = 0; i < run.lanes.count; i++)
        losses.whole_ns += (double)explained_ns(&run.lanes.at[i]);
    for (int i = 0; i < run.events.count; i++)
        losses.starved_ns += run.events.at[i].starved_ns;
    find_waits();
    const struct delay_cost *costs = find_delay_costs();
    for (int i = 0; i < activity_count(); i++)
        consider(activity_at(i), &costs[i]);
    SORT(losses.all, compare_losses);
}
