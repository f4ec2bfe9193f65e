/* Puts a deadlock into words.
 *
 * An explanation states only what the statements establish. They show what the ranks have done, and
 * never what they would do next, so advice that rests on that starts with "if".
 */
#include "tools/mpiexec/report/deadlock.h"

#include "tools/mpiexec/report/heart.h"
#include "tools/mpiexec/report/idle_polls.h"
#include "tools/mpiexec/report/source.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define STEPS_NAMED 4
#define RECEIVERS_EXPLAINED 2

#define ONLY(obstacle) (1U << OBSTACLE_##obstacle)
#define MESSAGES (ONLY(SEND) | ONLY(RECEIVE))

static const char *name_of(int process, call_site site)
{
    return name_as_written(place_of(process, site), site);
}

static call_site site_of(int process)
{
    return statement_of(process)->account.mentions[0].site;
}

/* ---- The headline ---- */

static struct process_set finished_and_awaited(int process)
{
    struct process_set set = {0};
    for (int other = 0; other < rank_count; other++)
        if (awaits(process, other) && has_finished(other))
            process_set_add(&set, other);
    return set;
}

static bool has_called_exit(int process)
{
    return statement_of(process) && statement_of(process)->has_called_exit;
}

static const char *end_of(int process)
{
    return !statement_of(process)     ? "exited"
           : has_called_exit(process) ? "called exit"
                                      : "reached MPI_Finalize";
}

/* Those that have ended as the blamed one has. */
static struct process_set culprits_of(const struct heart *heart)
{
    struct process_set gone = finished_and_awaited(heart->first), alike = {0};
    EACH_RANK (process, &gone)
        if (strcmp(end_of(process), end_of(heart->blamed)) == 0)
            process_set_add(&alike, process);
    return alike;
}

static char *headline_for(const struct heart *heart, const struct process_set *members)
{
    struct phrase who = name_ranks(members);
    int count = count_ranks(members);
    const char *wait = count == 1 ? "waits" : "wait";
    if (heart->shape == HEART_CYCLE)
        return format_string("%s %s for %s", who.text, wait,
                             count == 1   ? "itself"
                             : count == 2 ? "each other"
                                          : "each other, in a circle");
    if (heart->shape == HEART_ANY_SENDER)
        return format_string("%s %s for a message from any rank, but none that matches is sent",
                             who.text, wait);
    if (heart->shape == HEART_NOBODY)
        return format_string("%s %s for something that no rank will do", who.text, wait);
    struct process_set gone = culprits_of(heart);
    return format_string("%s %s for %s, which %s %s", who.text, wait, name_ranks(&gone).text,
                         count_ranks(&gone) == 1 ? "has" : "have", end_of(heart->blamed));
}

static void describe_cycle(struct report *report, int first)
{
    char chain[512] = "";
    int next = blamed_by(first);
    for (int step = 1; next != first && step < STEPS_NAMED; step++, next = blamed_by(next))
        APPEND(chain, " waits for %s, which", process_name(next).text);
    ADD_SENTENCE(report->explanation, "%s%s waits for %s%s%s.", process_name(first).text, chain,
                 process_name(next).text, next == first ? "" : ", and so on round to ",
                 next == first ? "" : process_name(first).text);
}

/* ---- Collective calls that do not fit together ---- */

/* False if they are on one line. `other` is null if that place is not known. */
static bool advise_on_order(struct report *report, const struct place *one,
                            const struct place *other)
{
    if (other && strcmp(one->text, other->text) == 0)
        return false;
    if (!other) {
        ADD_SENTENCE(report->advice, "If that is so already, one rank has made a collective call "
                                     "that another has not.");
        return true;
    }
    char before[sizeof report->advice] = "";
    APPEND(before, "%s", report->advice);
    report->advice[0] = '\0';
    ADD_SENTENCE(report->explanation,
                 "The calls at %s and %s have met, since collective calls are matched by their "
                 "order alone.",
                 one->text, other->text);
    ADD_SENTENCE(report->advice,
                 "If they are not meant to meet, one rank has made a collective call that another "
                 "has not. Otherwise, %c%s",
                 tolower((unsigned char)before[0]), before + 1);
    return true;
}

static const struct method *method_of(const struct mention *mention)
{
    return method_at(place_of(mention->process, mention->site), mention->site);
}

void advise_on_pairing(struct report *report, const struct finding *finding)
{
    const struct mention *mine = &finding->mentions[0], *other = mine;
    while (other < mine + finding->mention_count && other->process == mine->process)
        other++;
    /* A Wait has no line in common with the call that it waits for. */
    bool is_known =
        other < mine + finding->mention_count && site_info(mine->site)->flags & CALL_COLLECTIVE;
    const struct method *one = method_of(mine), *another = is_known ? method_of(other) : NULL;
    if (one && another && one->pickles != another->pickles) {
        report->advice[0] = '\0';
        ADD_SENTENCE(report->advice,
                     "All ranks must use the same one of %s and %s: a method in lower case sends a "
                     "pickled object, and the other an array's bytes.",
                     one->text, another->text);
    }
    advise_on_order(report, place_of(mine->process, mine->site),
                    is_known ? place_of(other->process, other->site) : NULL);
}

/* ---- What has been received so far ---- */

static bool waits_to_receive(int process)
{
    return statement_of(process)->obstacle == OBSTACLE_RECEIVE &&
           !is_collective_of_messages(process, site_of(process));
}

/* False if there is nothing to tell. */
static bool tell_receipts(struct report *report, int process)
{
    const struct statement *mine = statement_of(process);
    bool is_wildcard = mine->partner == MPI_ANY_SOURCE;
    if (!waits_to_receive(process) || mine->received < 0 || mine->partner == process ||
        (mine->received && is_collective_of_messages(mine->partner, mine->latest_received)))
        return false;
    struct phrase from = {""}, amount = {""};
    if (!is_wildcard)
        APPEND(from.text, " from %s", process_name(mine->partner).text);
    if (!mine->received) {
        ADD_SENTENCE(report->explanation, "%s has received no message%s so far.",
                     process_name(process).text, from.text);
        return true;
    }
    /* The count would include mpi4py's own messages. */
    if (site_of(process) & SITE_IS_PYTHON && is_wildcard)
        return false;
    if (site_of(process) & SITE_IS_PYTHON && mine->received > 1)
        APPEND(amount.text, " at least one message");
    else
        APPEND(amount.text, " %" PRId64 " message%s", mine->received,
               mine->received == 1 ? "" : "s");
    if (!is_wildcard)
        APPEND(from.text, " (%ssent at %s)", mine->received == 1 ? "" : "the latest was ",
               place_phrase(mine->partner, mine->latest_received).text);
    ADD_SENTENCE(report->explanation, "%s has already received%s%s, and waits for more.",
                 process_name(process).text, amount.text, from.text);
    return true;
}

static void tell_some_receipts(struct report *report)
{
    int told = 0;
    EACH_RANK (process, &report->ranks)
        told += told < RECEIVERS_EXPLAINED && tell_receipts(report, process);
}

/* ---- Causes that one pair of ranks shows ---- */

/* A statement with advice is sure of its near miss. One without has only seen a stray message. */
static bool explain_near_miss(struct report *report, const struct process_set *among, bool sure)
{
    EACH_RANK (process, among) {
        const struct statement *statement = statement_of(process);
        if (!statement || !statement->account.explanation[0] ||
            (sure && !statement->account.advice[0]))
            continue;
        ADD_SENTENCE(report->explanation, "%s", statement->account.explanation);
        if (sure)
            ADD_SENTENCE(report->advice, "%s", statement->account.advice);
        else if (statement->stray_sender >= 0 && statement->collective &&
                 call_takes(site_info(statement->collective), PARAMETER_BUFFER) &&
                 awaits(process, statement->stray_sender))
            ADD_SENTENCE(report->explanation,
                         "Only a receive can: a collective never matches a send.");
        return true;
    }
    return false;
}

static bool explain_different_collectives(struct report *report, int process)
{
    const struct statement *mine = statement_of(process);
    EACH_RANK (other, &mine->awaited) {
        const struct statement *theirs = statement_of(other);
        call_site site = collective_of(other, &mine->team, mine->number);
        if (!mine->collective || !site)
            continue;
        if (site_base_id(site) != site_base_id(mine->collective)) {
            ADD_SENTENCE(report->explanation,
                         "%s calls %s (%s) at the point where %s calls %s (%s).",
                         process_name(process).text, name_of(process, mine->collective),
                         place_phrase(process, mine->collective).text, process_name(other).text,
                         name_of(other, site), place_phrase(other, site).text);
            ADD_SENTENCE(report->advice, "All ranks of a communicator must make the same "
                                         "collective calls, in the same order.");
            return true;
        }
        if (theirs->collective == site && theirs->number == mine->number && mine->root >= 0 &&
            theirs->root >= 0 && theirs->root != mine->root) {
            ADD_SENTENCE(report->explanation, "%s gives %s the root %d, but %s gives it %d.",
                         process_name(process).text, name_of(other, site), mine->root,
                         process_name(other).text, theirs->root);
            ADD_SENTENCE(report->advice, "Every rank must pass the same root.");
            advise_on_order(report, place_of(process, mine->collective), place_of(other, site));
            return true;
        }
    }
    return false;
}

/* The usual mistake is MPI_Bcast on the root and MPI_Recv on the others. A missing send looks the
 * same, if its rank goes on to a broadcast. */
static bool explain_receive_of_collective(struct report *report, int process, int sender)
{
    const struct statement *mine = statement_of(process);
    if (!waits_to_receive(process) || sender == NOBODY)
        return false;
    call_site site = collective_of(sender, &mine->team, mine->team.begun + 1);
    if (!site || parameter_position(site, NAMED_ROOT) < 0)
        return false;
    ADD_SENTENCE(report->explanation,
                 "%s has called %s (%s), and %s has not: it waits for a message instead. A receive "
                 "never matches a collective.",
                 process_name(sender).text, name_of(sender, site), place_phrase(sender, site).text,
                 process_name(process).text);
    if (mine->received)
        tell_receipts(report, process);
    ADD_SENTENCE(report->advice,
                 "If the receive is meant to get that data, call %s in its place, as every rank "
                 "must. Otherwise it needs a send of its own, on the same side of that call.",
                 name_of(sender, site));
    return true;
}

static bool explain_collective_of_messages(struct report *report, int process)
{
    if (!is_collective_of_messages(process, site_of(process)))
        return false;
    ADD_SENTENCE(report->explanation,
                 "%s is in %s (%s), a collective call that mpi4py makes out of messages.",
                 process_name(process).text, name_of(process, site_of(process)),
                 place_phrase(process, site_of(process)).text);
    return true;
}

static bool explain_mismatch(struct report *report, const struct heart *heart)
{
    if (explain_near_miss(report, &report->ranks, true))
        return true;
    EACH_RANK (process, &report->ranks)
        if (explain_different_collectives(report, process) ||
            explain_receive_of_collective(report, process, blamed_by(process)))
            return true;
    EACH_RANK (process, &report->ranks) {
        if (!explain_collective_of_messages(report, process))
            continue;
        if (heart->obstacles != ONLY(COLLECTIVE))
            return false;
        ADD_SENTENCE(report->advice,
                     "Every rank must make that call, equally often, in the same order and with "
                     "any root the same. Look for an if, a return or a loop that depends on the "
                     "rank.");
        return true;
    }
    return false;
}

/* ---- Cycles ---- */

/* How the ranks of a cycle wait, and what they have done before. */
struct habits {
    bool uses_requests, uses_sendrecv, makes_intercomm;
    bool has_received, has_posted_receive, has_unstarted;
};

static struct habits habits_of(const struct process_set *members)
{
    struct habits habits = {0};
    EACH_RANK (process, members) {
        enum call_id id = call_meant_by(process);
        habits.uses_requests |= call_takes(&call_table[id], PARAMETER_REQUEST);
        habits.uses_sendrecv |= id == CALL_ID_SENDRECV || id == CALL_ID_SENDRECV_REPLACE;
        habits.makes_intercomm |=
            id == CALL_ID_INTERCOMM_CREATE || id == CALL_ID_INTERCOMM_CREATE_FROM_GROUPS;
        habits.has_received |= statement_of(process)->received != 0;
        habits.has_unstarted |= statement_of(process)->has_unstarted;
        habits.has_posted_receive |= statement_of(process)->has_posted_receive;
    }
    return habits;
}

static void explain_own_partner(struct report *report, struct habits habits)
{
    if (rank_count == 1) {
        ADD_SENTENCE(report->explanation, "The job has only one rank.");
        ADD_SENTENCE(report->advice, "To start more, use mpiexec -n.");
    }
    ADD_SENTENCE(report->explanation,
                 "It is its own partner here, and cannot make the matching call while it waits.");
    ADD_SENTENCE(report->advice,
                 "Check the source or dest; a loop over the other ranks should skip the rank "
                 "itself.");
    if (!habits.uses_requests && !habits.uses_sendrecv)
        ADD_SENTENCE(report->advice,
                     "To send to itself, a rank needs MPI_Sendrecv or a nonblocking call.");
}

static void explain_receives(struct report *report, struct habits habits)
{
    const char *reorder = habits.uses_requests
                              ? "wait for the receives only after the sends"
                              : "use MPI_Sendrecv, or let one rank send first, or start the "
                                "receives with MPI_Irecv and wait for them after the sends";
    if (habits.makes_intercomm) {
        ADD_SENTENCE(report->explanation,
                     "MPI_Intercomm_create waits for the other group's leader.");
        ADD_SENTENCE(report->advice, "Both leaders must pass the same peer_comm and tag, and as "
                                     "remote_leader each other's rank in peer_comm.");
        return;
    }
    bool has_sent = habits.has_received || habits.uses_sendrecv || habits.has_unstarted;
    for (int process = 0; process < rank_count; process++)
        has_sent |= statement_of(process) && statement_of(process)->holds_messages;
    if (!has_sent) {
        /* With requests, a rank may well have sent already, to a third one. */
        ADD_SENTENCE(report->explanation, "Each waits to receive, so none gets as far as %s.",
                     habits.uses_requests ? "the send that is awaited" : "a send");
        ADD_SENTENCE(report->advice, "%s.", reorder);
        return;
    }
    ADD_SENTENCE(report->explanation, "Each waits for a message that is not on its way.");
    tell_some_receipts(report);
    ADD_SENTENCE(report->advice, "Each receive needs a send of its own: look for a send that is "
                                 "missing, a receive too many, or a wrong source or dest.");
    if (!habits.uses_sendrecv)
        ADD_SENTENCE(report->advice, "If the sends come later in the program, %s.", reorder);
}

static void explain_sends(struct report *report, struct habits habits)
{
    const char *reorder = habits.uses_requests
                              ? "wait for the sends only after the receives"
                              : "use MPI_Sendrecv, or let one rank receive first, or use MPI_Isend "
                                "and wait for it after the receive";
    /* A third rank that waits for a message may be the one that a send was meant for. */
    bool one_receives = false;
    for (int process = 0; process < rank_count; process++)
        one_receives |= statement_of(process) && waits_to_receive(process);
    if (!one_receives && !habits.has_received && !habits.has_posted_receive &&
        !habits.has_unstarted && !habits.uses_sendrecv) {
        ADD_SENTENCE(report->explanation,
                     "Each waits for its send to be received, so none gets as far as a receive.");
        ADD_SENTENCE(report->advice, "%s.", reorder);
        return;
    }
    ADD_SENTENCE(report->explanation,
                 "Each waits for its send to be received, and no receive for it has been started.");
    if (!habits.uses_sendrecv)
        ADD_SENTENCE(report->advice, "If the receives come later in the program, %s.", reorder);
    ADD_SENTENCE(report->advice, "Each send needs a receive of its own: look for a receive that is "
                                 "missing, a send too many, or a wrong source or dest.");
}

static void advise_on_window(struct report *report, unsigned obstacles)
{
    if (obstacles & ONLY(LOCK))
        ADD_SENTENCE(report->advice, "Unlock before any call that waits for another rank, and take "
                                     "several locks in the same order everywhere.");
    else if (obstacles & ONLY(EPOCH))
        ADD_SENTENCE(report->advice,
                     "Each MPI_Win_start needs an MPI_Win_post on its targets, and each "
                     "MPI_Win_wait an MPI_Win_complete on its origins. A rank that does both "
                     "should post first.");
}

static void explain_cycle(struct report *report, unsigned obstacles)
{
    struct habits habits = habits_of(&report->ranks);
    if (obstacles & ONLY(OTHER))
        return;
    if (obstacles & (ONLY(LOCK) | ONLY(EPOCH))) {
        advise_on_window(report, obstacles);
    } else if (obstacles == ONLY(COLLECTIVE)) {
        ADD_SENTENCE(
            report->explanation,
            "A collective call waits for all its ranks, and these are not in the same one.");
        ADD_SENTENCE(report->advice,
                     "Check that no rank skips one of these calls, that all make them in "
                     "the same order, and that all name the same communicator, window or file.");
    } else if (obstacles & ONLY(COLLECTIVE)) {
        ADD_SENTENCE(report->explanation,
                     "A collective call waits for all its ranks, but one of them waits for a "
                     "message to be %s first.",
                     !(obstacles & ONLY(SEND))      ? "sent"
                     : !(obstacles & ONLY(RECEIVE)) ? "received"
                                                    : "sent or received");
        tell_some_receipts(report);
        ADD_SENTENCE(report->advice,
                     "Each send needs a receive of its own, and each receive a send, on the same "
                     "side of the collective. Check also that every rank makes the collective "
                     "call.");
    } else if (count_ranks(&report->ranks) == 1) {
        explain_own_partner(report, habits);
    } else if (obstacles == ONLY(RECEIVE)) {
        explain_receives(report, habits);
    } else if (obstacles == ONLY(SEND)) {
        explain_sends(report, habits);
    } else {
        tell_some_receipts(report);
        ADD_SENTENCE(report->advice,
                     "Check that each send and its receive agree on the ranks, the tag and the "
                     "communicator, and that both ranks make them in the same order.");
    }
}

/* ---- The other shapes ---- */

/* True if the source file can be read, and never names the wildcard. */
static bool lacks_any_source(const struct place *place)
{
    FILE *source = place->is_python ? NULL : source_open(place);
    if (!source)
        return false;
    char *line = NULL;
    size_t capacity;
    bool lacks = true;
    while (lacks && getline(&line, &capacity, source) >= 0)
        lacks = !strcasestr(line, "ANY_SOURCE");
    free(line);
    fclose(source);
    return lacks;
}

static void explain_missing_send(struct report *report, const struct heart *heart)
{
    struct process_set gone = finished_and_awaited(heart->first);
    if (count_ranks(&gone))
        ADD_SENTENCE(report->explanation,
                     "No message that matches is on its way, and %s will send no more.",
                     name_ranks(&gone).text);
    tell_receipts(report, heart->first);
    if (statement_of(heart->first)->partner == MPI_ANY_SOURCE &&
        lacks_any_source(place_of(heart->first, site_of(heart->first))))
        ADD_SENTENCE(
            report->advice,
            "A source of -1 means MPI_ANY_SOURCE. If this one is meant as the rank before 0, "
            "that is size - 1 in a ring, and MPI_PROC_NULL stands for none.");
    ADD_SENTENCE(report->advice,
                 "Each receive needs a send of its own. Check %sthe send's dest, and how often "
                 "each is called.",
                 statement_of(heart->first)->partner == MPI_ANY_SOURCE ? "" : "the source, ");
}

static void explain_dead_end(struct report *report, const struct heart *heart)
{
    const struct statement *statement = statement_of(heart->first);
    struct process_set gone = finished_and_awaited(heart->first);
    if (statement->obstacle == OBSTACLE_COLLECTIVE) {
        ADD_SENTENCE(report->explanation, "This call is collective, but %s did not make it.",
                     name_ranks(&gone).text);
        ADD_SENTENCE(
            report->advice,
            "Every rank must make %s%s, equally often and on the same %s. Look for an if, a return "
            "or a loop that depends on the rank.",
            statement->collective ? "the call to " : "",
            statement->collective ? name_of(heart->first, statement->collective) : "the same call",
            statement->collective && !call_takes(site_info(statement->collective), PARAMETER_FILE)
                ? "communicator"
                : "object");
    } else if (waits_to_receive(heart->first)) {
        explain_missing_send(report, heart);
    } else if (statement->obstacle == OBSTACLE_SEND) {
        ADD_SENTENCE(report->explanation, "%s never received this message.",
                     name_ranks(&gone).text);
        ADD_SENTENCE(report->advice, "Each send needs a receive of its own. Check the dest, the "
                                     "receive's source, and how often each is called.");
    } else {
        advise_on_window(report, 1U << statement->obstacle);
    }
}

static void explain_waiting_for_nobody(struct report *report, int process)
{
    const struct statement *mine = statement_of(process);
    if (rank_count == 1 && mine->obstacle == OBSTACLE_RECEIVE) {
        ADD_SENTENCE(report->explanation, "The job has only one rank.");
        ADD_SENTENCE(report->advice, "To start more, use mpiexec -n.");
    } else if (mine->collective && count_ranks(&mine->awaited)) {
        ADD_SENTENCE(report->explanation, "All ranks have called %s, and yet it cannot end.",
                     name_of(process, mine->collective));
        ADD_SENTENCE(report->advice, "Compare their %s; mpiexec --check finds most differences.",
                     mine->root >= 0 ? "roots and other arguments" : "arguments");
        EACH_RANK (other, &mine->awaited) {
            call_site site = collective_of(other, &mine->team, mine->number);
            if (site &&
                advise_on_order(report, place_of(process, mine->collective), place_of(other, site)))
                break;
        }
    }
}

static void explain_shape(struct report *report, const struct heart *heart)
{
    switch (heart->shape) {
    case HEART_CYCLE:
        explain_cycle(report, heart->obstacles);
        break;
    case HEART_DEAD_END:
        explain_dead_end(report, heart);
        break;
    case HEART_ANY_SENDER:
        explain_missing_send(report, heart);
        break;
    case HEART_NOBODY:
        explain_waiting_for_nobody(report, heart->first);
        break;
    }
}

static void explain_causes(struct report *report, const struct heart *heart)
{
    struct process_set everyone;
    memset(&everyone, 0xff, sizeof everyone);
    if (!explain_mismatch(report, heart)) {
        explain_shape(report, heart);
        if (!explain_near_miss(report, &report->ranks, false))
            explain_near_miss(report, &everyone, false);
    }
    EACH_RANK (process, &report->ranks) {
        if (statement_of(process)->reason[0]) {
            ADD_SENTENCE(report->explanation, "%s", statement_of(process)->reason);
            break;
        }
    }
}

/* ---- The report ---- */

/* After that, nothing else that the rank says can be relied on. */
static bool explain_damaged_heap(struct report *report)
{
    for (int process = 0; process < rank_count; process++) {
        if (statement_of(process) && statement_of(process)->heap_is_damaged) {
            ADD_SENTENCE(report->explanation, "%s", statement_of(process)->account.explanation);
            ADD_SENTENCE(report->advice, "%s", statement_of(process)->account.advice);
            return true;
        }
    }
    return false;
}

static bool explain_scripts_exit(struct report *report, const struct heart *heart)
{
    if (heart->shape != HEART_DEAD_END || !has_called_exit(heart->blamed))
        return false;
    ADD_SENTENCE(report->explanation, "A script's exit ends only its own rank.");
    ADD_SENTENCE(report->advice, "Let all ranks leave together, or end the whole job with "
                                 "MPI_Abort.");
    return true;
}

static void explain_doubt(struct report *report)
{
    struct process_set polling = {0}, threaded = {0};
    for (int process = 0; process < rank_count; process++)
        if (statement_of(process) && statement_of(process)->doubt_ns)
            process_set_add(statement_of(process)->polls ? &polling : &threaded, process);
    if (count_ranks(&polling))
        ADD_SENTENCE(
            report->explanation,
            "%s %s polled in vain for seconds, with next to no work in between. %s",
            name_ranks(&polling).text, count_ranks(&polling) == 1 ? "has" : "have",
            vain_polls_end_job()
                ? "A loop might yet have given up, but this run ends here."
                : "A loop may yet give up, so the job goes on. If none will, end it with Ctrl-C.");
    else if (count_ranks(&threaded))
        ADD_SENTENCE(report->explanation,
                     "Another thread of %s may yet call MPI, so the job goes on. If none will, end "
                     "it with Ctrl-C.",
                     name_ranks(&threaded).text);
    if (count_ranks(&polling) || count_ranks(&threaded))
        report->kind = "possible deadlock";
}

struct report *deadlock_explain(void)
{
    struct report *report = report_new("deadlock", NULL);
    struct heart heart = find_heart(&report->ranks);
    report->headline = headline_for(&heart, &report->ranks);
    add_whereabouts(report);
    point_at(report, most_telling(&heart, &report->ranks));
    if (heart.shape == HEART_CYCLE && count_ranks(&report->ranks) > 2)
        describe_cycle(report, heart.first);
    if (!explain_damaged_heap(report) && !explain_scripts_exit(report, &heart))
        explain_causes(report, &heart);
    explain_doubt(report);
    return report;
}
