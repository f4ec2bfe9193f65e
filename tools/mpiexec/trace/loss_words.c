/* Says what caused a loss, and what it cost. */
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

void describe_loss(struct lost_time *loss)
{
    describe_cause(loss);
    describe_cost(loss);
    if (loss->kind == LOST_TO_CORES && run.first_lanes.count > job->cores)
        APPEND(loss->text, " There were %d ranks on %d core%s.", run.first_lanes.count, job->cores,
               job->cores == 1 ? "" : "s");
    else if (loss->kind == LOST_TO_CORES)
        APPEND(loss->text, " Other programs or threads were using the cores.");
}
