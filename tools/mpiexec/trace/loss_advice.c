/* Says what to try against a loss, and leaves out what the program does already.
 *
 * In these sentences, @ stands for the prefix of a call's name, which mpi4py's methods lack. */
#include "call_ids.h"
#include "tools/mpiexec/options/options.h"
#include "tools/mpiexec/report/report.h"
#include "tools/mpiexec/trace/losses.h"

#define SMALL_BYTES 1024

static bool program_calls(bool (*is_such)(const struct call_info *info))
{
    for (int spot = 0; spot < run.spots.count; spot++)
        if (is_such(spot_info(spot)))
            return true;
    return false;
}

static bool starts_message(const struct call_info *info)
{
    return info->flags & (CALL_NONBLOCKING | CALL_PERSISTENT) && call_takes(info, PARAMETER_TAG);
}

static bool is_atomic(const struct call_info *info)
{
    return call_takes(info, PARAMETER_WIN) &&
           (call_takes(info, PARAMETER_OP) || info->base_id == CALL_ID_COMPARE_AND_SWAP);
}

static const char *const balance_advice =
    "Share the work of that stretch more evenly among the ranks.";
static const char *const frequency_advice = "If this call is in a loop, make it less often.";
static const char *const progress_advice =
    "What a rank has started moves on only while it is in MPI. Call @Test now and then in that "
    "stretch, or complete the operation before it.";

/* Whether most of the loss is the waiting of one rank, which does little else. */
static bool has_idle_manager(const struct lost_time *loss)
{
    const struct traced_lane *lane = &run.lanes.at[run.events.at[loss->longest_wait->last].lane];
    uint64_t in_mpi_ns = 0;
    for (int i = 0; i < lane->tallies.count; i++)
        in_mpi_ns += lane->tallies.at[i].totals.time;
    return run.first_lanes.count > 2 && !lane->thread && count_ranks(&loss->cost->waiters) == 1 &&
           (double)in_mpi_ns > 0.9 * (double)(lane->ended_ns - lane->began_ns) &&
           loss->ns < 1.5 * (double)in_mpi_ns;
}

static bool serves_any_rank(const struct event *event)
{
    return run.first_lanes.count > 2 &&
           parameter_position(run.spots.at[event->spot].site, NAMED_SOURCE) >= 0 &&
           event_argument_is(event, NAMED_SOURCE, MPI_ANY_SOURCE);
}

static const char *advise_on_sender(const struct lost_time *loss)
{
    if (has_idle_manager(loss))
        return "A rank that only hands out work or collects results is idle by design. Give it a "
               "share of the work, unless there are many ranks.";
    if (serves_any_rank(&run.events.at[loss->longest_wait->last]))
        return "Share the work of that stretch more evenly. If it is a task that was handed out, "
               "make long tasks smaller, or hand them out first.";
    if (completes_requests(spot_info(loss->activity->to)))
        return balance_advice;
    if (program_calls(starts_message))
        return "Send before that stretch if the data is ready by then, or share its work more "
               "evenly.";
    return "Send before that stretch if the data is ready by then, or share its work more evenly. "
           "If the receiver has other work, it can do that while an @Irecv waits.";
}

static const char *advise_on_receiver(const struct lost_time *loss)
{
    if (completes_requests(spot_info(loss->activity->to)))
        return progress_advice;
    return program_calls(starts_message)
               ? "A large or synchronous send waits for its receive, and others do once the "
                 "receiver's inbox is full. Start the receive before that stretch."
               : "A large or synchronous send waits for its receive, and others do once the "
                 "receiver's inbox is full. Receive before that stretch, or let the sender go on, "
                 "with @Isend.";
}

static const char *advise_on_lock(const struct lost_time *loss)
{
    if (loss->activity->kind == ACTIVITY_COMPUTING)
        return "Compute before taking the lock, or after releasing it.";
    return program_calls(is_atomic)
               ? "Take it less often, or spread the data over several ranks. Atomic calls alone "
                 "need only a shared lock."
               : "Take it less often, or use a shared lock and an atomic call such as "
                 "@Fetch_and_op.";
}

static bool moves_little(int spot)
{
    uint64_t calls = 0, bytes = 0;
    for (const struct traced_lane *lane = run.lanes.at; lane < run.lanes.at + run.lanes.count;
         lane++) {
        for (int i = 0; i < lane->tallies.count; i++) {
            const struct lane_tally *tally = &lane->tallies.at[i];
            calls += tally->spot == spot ? tally->totals.calls : 0;
            bytes += tally->spot == spot ? tally->totals.sent + tally->totals.received : 0;
        }
    }
    return bytes < calls * SMALL_BYTES;
}

static const char *advise_on_communication(const struct lost_time *loss)
{
    const struct call_info *info = spot_info(loss->activity->to);
    if (call_takes(info, PARAMETER_BUFFER) && moves_little(loss->activity->to))
        return "It moves little data. If it is in a loop, make fewer calls that move more.";
    if (completes_requests(info))
        return "Move less data, or compute more between starting the operation and this call.";
    if (call_takes(info, PARAMETER_TAG) && options.network.bytes_per_second > 0)
        return program_calls(starts_message)
                   ? "Move less data, move it in fewer calls, or compute while it travels."
                   : "Move less data, move it in fewer calls, or compute while it travels, with "
                     "@Isend and @Irecv.";
    return call_takes(info, PARAMETER_BUFFER) ? "Move less data, or move it in fewer calls."
                                              : frequency_advice;
}

static bool is_between_polls(const struct activity *activity)
{
    return activity->kind == ACTIVITY_COMPUTING && activity->from >= 0 &&
           spot_info(activity->from)->flags & spot_info(activity->to)->flags & CALL_POLLS;
}

static const char *advice_for(const struct lost_time *loss)
{
    if (is_between_polls(loss->activity) && loss->kind <= LOST_TO_LATE_RECEIVER)
        return "A rank answers only when it polls. Poll more often, or wait in a blocking call if "
               "it has nothing else to do.";
    switch (loss->kind) {
    case LOST_TO_LATE_SENDER:
        return advise_on_sender(loss);
    case LOST_TO_LATE_RECEIVER:
        return advise_on_receiver(loss);
    case LOST_TO_LOCK:
        return advise_on_lock(loss);
    case LOST_TO_COMMUNICATION:
        return advise_on_communication(loss);
    case LOST_TO_NO_PROGRESS:
        return progress_advice;
    case LOST_TO_LATE_PARTNER:
        return "Post or complete the epoch before that stretch, or share its work more evenly.";
    case LOST_TO_CHAIN:
        return "A rank in a chain cannot begin until the one before it passes something on. Do "
               "what needs no message before the receive, pass on smaller pieces sooner, or use a "
               "tree or a collective.";
    case LOST_TO_SEND_LOOP:
        return "A tree, or a collective such as @Bcast or @Scatter, lets several ranks send "
               "at once.";
    case LOST_TO_RECEIVE_LOOP:
        return "A tree, or a collective such as @Reduce or @Gather, lets several ranks "
               "receive at once.";
    case LOST_TO_OVERHEAD:
        return frequency_advice;
    case LOST_TO_POLLING:
        return "Do useful work between the polls, or poll less often.";
    case LOST_TO_CORES:
        return "Run with --simulate to see the program with a core for each rank.";
    default:
        return balance_advice;
    }
}

void advise_on_loss(struct lost_time *loss)
{
    bool is_python = loss->activity->to >= 0 && run.spots.at[loss->activity->to].place->is_python;
    for (const char *at = advice_for(loss); *at; at++) {
        if (*at != '@')
            APPEND(loss->advice, "%c", *at);
        else if (!is_python)
            APPEND(loss->advice, "MPI_");
    }
}
