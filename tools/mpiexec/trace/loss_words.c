/* Says what caused a loss and what it cost, and gives advice that the program does not follow yet.
 */
#include "call_ids.h"
#include "tools/mpiexec/options/options.h"
#include "tools/mpiexec/report/report.h"
#include "tools/mpiexec/trace/losses.h"

#include <ctype.h>

const struct loss_name names_of_losses[LOSS_KINDS] = {
    [LOST_TO_LATE_SENDER] = {"late_sender", "A late sender"},
    [LOST_TO_LATE_RECEIVER] = {"late_receiver", "A late receiver"},
    [LOST_TO_IMBALANCE] = {"imbalance", "Imbalance before a collective"},
    [LOST_TO_LOCK] = {"lock", "A contended lock"},
    [LOST_TO_LATE_PARTNER] = {"late_partner", "A late partner"},
    [LOST_TO_NO_PROGRESS] = {"no_progress", "No progress while computing"},
    [LOST_TO_IMBALANCE_AT_END] = {"imbalance_at_end", "Imbalance at the end"},
    [LOST_TO_CHAIN] = {"chain", "A serialised chain"},
    [LOST_TO_SEND_LOOP] = {"send_loop", "A loop of sends"},
    [LOST_TO_RECEIVE_LOOP] = {"receive_loop", "A loop of receives"},
    [LOST_TO_COMMUNICATION] = {"communication", "Communication itself"},
    [LOST_TO_OVERHEAD] = {"overhead", "Time inside MPI"},
    [LOST_TO_POLLING] = {"polling", "Polling"},
    [LOST_TO_CORES] = {"too_few_cores", "Too few cores"},
};

#define SMALL_BYTES 1024

#define DURATION(ns) name_duration((uint64_t)(ns)).text

static struct phrase name_spot(int index)
{
    const struct spot *spot = &run.spots.at[index];
    struct phrase name = {""};
    APPEND(name.text, "%s%s%s", name_as_written(spot->place, spot->site),
           !*spot->place->text ? ""
           : spot->place->file ? " at "
                               : " in ",
           spot->place->text);
    return name;
}

static struct phrase name_culprits(const struct lost_time *loss)
{
    struct process_set set = {0};
    for (int i = 0; i < loss->culprits.count; i++)
        process_set_add(&set, loss->culprits.at[i]);
    struct phrase name = name_ranks(&set);
    name.text[0] = (char)toupper((unsigned char)name.text[0]);
    return name;
}

static struct phrase name_stretch(const struct activity *activity)
{
    struct phrase name = {""};
    if (activity->from < 0)
        APPEND(name.text, "before %s", name_spot(activity->to).text);
    else if (activity->from == activity->to)
        APPEND(name.text, "between one %s and the next", name_spot(activity->to).text);
    else
        APPEND(name.text, "between %s and %s", name_spot(activity->from).text,
               name_spot(activity->to).text);
    return name;
}

/* ---- What happened ---- */

static void describe_call(struct lost_time *loss, struct phrase who)
{
    static const char *const patterns[LOSS_KINDS] = {
        [LOST_TO_CHAIN] = "passed messages on, one after the other,",
        [LOST_TO_SEND_LOOP] = "sent to one rank after the other",
        [LOST_TO_RECEIVE_LOOP] = "received from one rank after the other",
        [LOST_TO_POLLING] = "polled in vain"};
    struct phrase call = name_spot(loss->activity->to);
    if (patterns[loss->kind]) {
        APPEND(loss->text, "%s %s with %s.", who.text, patterns[loss->kind], call.text);
        return;
    }
    who.text[0] = (char)tolower((unsigned char)who.text[0]);
    APPEND(loss->text, "%s took %s with no late rank to blame", call.text,
           DURATION(loss->cost->own_ns));
    if (loss->culprits.count < run.first_lanes.count)
        APPEND(loss->text, ", above all on %s", who.text);
    APPEND(loss->text, ".");
}

static void describe_cause(struct lost_time *loss)
{
    const struct activity *activity = loss->activity;
    struct phrase who = name_culprits(loss);
    bool is_one = loss->culprits.count == 1;
    if (loss->kind == LOST_TO_CORES)
        APPEND(loss->text, "%s fell behind for want of a core.", who.text);
    else if (loss->kind == LOST_TO_LOCK)
        APPEND(loss->text, "%s held a lock that others wanted, %s%s.", who.text,
               activity->kind == ACTIVITY_COMPUTING ? "while computing " : "",
               name_stretch(activity).text);
    else if (loss->kind == LOST_TO_CHAIN && activity->kind == ACTIVITY_COMPUTING)
        APPEND(loss->text, "%s computed one after the other, %s.", who.text,
               name_stretch(activity).text);
    else if (activity->kind == ACTIVITY_COMPUTING)
        APPEND(loss->text, "%s kept others waiting%s by computing %s.", who.text,
               is_one ? "" : ", each at times,", name_stretch(activity).text);
    else
        describe_call(loss, who);
}

static void describe_cost(struct lost_time *loss)
{
    const struct delay_cost *cost = loss->cost;
    bool is_indirect = cost->waiting_ns - cost->direct_ns > loss->ns / 10;
    APPEND(loss->text, " That cost %s%s, or %.0f%% of all ranks' time.", DURATION(loss->ns),
           cost->own_ns < loss->ns / 10       ? " of waiting"
           : cost->waiting_ns > loss->ns / 10 ? " with the waiting that it caused"
                                              : " in all",
           MIN(100 * loss->ns / losses.whole_ns, 100));
    if (cost->waiting_ns < loss->ns / 10 || loss->kind == LOST_TO_CORES)
        return;
    const struct event *call = &run.events.at[loss->longest_wait->last];
    APPEND(loss->text, " It held up %s in %s%s.", name_lane(&run.lanes.at[call->lane]).text,
           name_spot(call->spot).text,
           is_indirect                       ? ", and the delay spread from there"
           : count_ranks(&cost->waiters) > 1 ? ", among others"
                                             : "");
    if (call->has_napped)
        APPEND(loss->text, " Its sleeps between polls count as waiting here.");
}

/* ---- What to try ---- */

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
    "What a rank has started moves on only while it is in MPI. Call MPI_Test now and then in that "
    "stretch, or complete the operation before it.";

/* Whether most of the loss is the waiting of one rank, which does little else. */
static bool has_idle_manager(const struct lost_time *loss)
{
    const struct traced_lane *lane = &run.lanes.at[run.events.at[loss->longest_wait->last].lane];
    uint64_t in_mpi_ns = 0;
    for (int i = 0; i < lane->tallies.count; i++)
        in_mpi_ns += lane->tallies.at[i].totals.time;
    return run.first_lanes.count > 2 && count_ranks(&loss->cost->waiters) == 1 &&
           (double)in_mpi_ns > 0.9 * (double)(lane->ended_ns - lane->began_ns) &&
           loss->ns < 1.5 * (double)in_mpi_ns;
}

static const char *advise_on_sender(const struct lost_time *loss)
{
    if (has_idle_manager(loss))
        return "A rank that only hands out work or collects results is idle by design. Give it a "
               "share of the work, unless there are many ranks.";
    if (completes_requests(spot_info(loss->activity->to)))
        return balance_advice;
    if (program_calls(starts_message))
        return "Send before that stretch if the data is ready by then, or share its work more "
               "evenly.";
    return "Send before that stretch if the data is ready by then, or share its work more evenly. "
           "If the receiver has other work, it can do that while an MPI_Irecv waits.";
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
                 "with MPI_Isend.";
}

static const char *advise_on_lock(const struct lost_time *loss)
{
    if (loss->activity->kind == ACTIVITY_COMPUTING)
        return "Compute before taking the lock, or after releasing it.";
    return program_calls(is_atomic)
               ? "Take it less often, or spread the data over several ranks. Atomic calls alone "
                 "need only a shared lock."
               : "Take it less often, or use a shared lock and an atomic call such as "
                 "MPI_Fetch_and_op.";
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
        return "Each call moves little data, so make fewer calls that move more, if you can.";
    if (completes_requests(info))
        return "Move less data, or compute more between starting the operation and this call.";
    if (call_takes(info, PARAMETER_TAG) && options.network.bytes_per_second > 0)
        return program_calls(starts_message)
                   ? "Move less data, move it in fewer calls, or compute while it travels."
                   : "Move less data, move it in fewer calls, or compute while it travels, with "
                     "MPI_Isend and MPI_Irecv.";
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
        return "A tree, or a collective such as MPI_Bcast or MPI_Scatter, lets several ranks send "
               "at once.";
    case LOST_TO_RECEIVE_LOOP:
        return "A tree, or a collective such as MPI_Reduce or MPI_Gather, lets several ranks "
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

void describe_loss(struct lost_time *loss)
{
    describe_cause(loss);
    describe_cost(loss);
    if (loss->kind == LOST_TO_CORES && run.first_lanes.count > job->cores)
        APPEND(loss->text, " There were %d ranks on %d core%s.", run.first_lanes.count, job->cores,
               job->cores == 1 ? "" : "s");
    else if (loss->kind == LOST_TO_CORES)
        APPEND(loss->text, " Other programs or threads were using the cores.");
    APPEND(loss->advice, "%s", advice_for(loss));
    /* mpi4py's methods have the names of the calls, without their prefix. */
    if (loss->activity->to >= 0 && run.spots.at[loss->activity->to].place->is_python)
        for (char *prefix; (prefix = strstr(loss->advice, "MPI_"));)
            memmove(prefix, prefix + strlen("MPI_"), strlen(prefix) - strlen("MPI_") + 1);
}
