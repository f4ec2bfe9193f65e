/* Finds the heart of a deadlock, and puts it into words.
 *
 * Each rank says whom it waits for. Following that from any stuck rank ends in a cycle, at a rank
 * that has finished, or at a rank that waits for nobody. The ranks there are the ones to explain;
 * the rest only wait for them.
 */
#include "tools/mpiexec/report/deadlock.h"

#include "tools/mpiexec/launch/ranks.h"
#include "tools/mpiexec/report/whereabouts.h"

#include <stdlib.h>
#include <string.h>

#define STEPS_NAMED 4
#define NOBODY (-1)

#define EACH_RANK(process, set)                                                                    \
    for (int(process) = 0; (process) < rank_count; (process)++)                                    \
        if (process_set_has((set), (process)))

static bool has_finished(int process)
{
    return !statement_of(process) || statement_of(process)->obstacle == OBSTACLE_FINALIZE;
}

static const char *name_of(int process, call_site site)
{
    return name_as_written(place_of(process, site), site);
}

/* The call that the program is in. mpi4py makes some of its methods out of other calls. */
static enum call_id call_meant_by(int process)
{
    call_site site = statement_of(process)->account.mentions[0].site;
    const struct method *method = method_at(place_of(process, site), site);
    return method ? method->meaning : site_base_id(site);
}

/* ---- Collectives ---- */

static const struct team_progress *progress_of(int process, const struct team_progress *team)
{
    const struct statement *statement = statement_of(process);
    for (int i = 0; statement && i < statement->team_count; i++)
        if (statement->teams[i].id == team->id &&
            statement->teams[i].first_process == team->first_process)
            return &statement->teams[i];
    return NULL;
}

/* The call that made a member's collective of this number; 0 if there is none, or no record. */
static call_site collective_number(const struct team_progress *progress, uint64_t number)
{
    bool known = progress && number && progress->begun - number < RECENT_COLLECTIVES;
    return known ? progress->recent[number % RECENT_COLLECTIVES] : 0;
}

static bool has_joined(int member, const struct statement *waiting)
{
    call_site theirs = collective_number(progress_of(member, &waiting->team), waiting->number);
    if (!waiting->number && statement_of(member))
        theirs = statement_of(member)->collective;
    return theirs && site_base_id(theirs) == site_base_id(waiting->collective);
}

static bool awaits(int process, int other)
{
    const struct statement *statement = statement_of(process);
    return process_set_has(&statement->awaited, other) &&
           !(statement->collective && has_joined(other, statement));
}

static bool explain_different_collectives(struct report *report, int process)
{
    const struct statement *mine = statement_of(process);
    EACH_RANK (other, &mine->awaited) {
        const struct statement *theirs = statement_of(other);
        call_site site = collective_number(progress_of(other, &mine->team), mine->number);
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
            return true;
        }
    }
    return false;
}

/* The usual mistake is MPI_Bcast on the root and MPI_Recv on the others. */
static bool explain_receive_of_collective(struct report *report, int process, int sender)
{
    const struct statement *mine = statement_of(process);
    if (mine->obstacle != OBSTACLE_RECEIVE || sender == NOBODY)
        return false;
    call_site site = collective_number(progress_of(sender, &mine->team), mine->team.begun + 1);
    if (!site || !(site_info(site)->flags & CALL_FROM_ROOT))
        return false;
    ADD_SENTENCE(report->explanation,
                 "%s has called %s (%s), and %s has not: it waits for a message instead. A receive "
                 "never matches a collective.",
                 process_name(sender).text, name_of(sender, site), place_phrase(sender, site).text,
                 process_name(process).text);
    ADD_SENTENCE(report->advice, "Every rank must call %s, those that get the data too.",
                 name_of(sender, site));
    if (statement_of(sender)->collective == site)
        ADD_SENTENCE(report->advice,
                     "If %s does so later, put the send and its receive on the same side of it.",
                     process_name(process).text);
    return true;
}

/* ---- The heart ---- */

/* One that has finished is to blame, unless any other would do instead. */
static int blamed_by(int process)
{
    int blamed = NOBODY;
    bool prefers_finished = !statement_of(process)->needs_any;
    for (int other = 0; other < rank_count; other++) {
        if (!awaits(process, other))
            continue;
        if (has_finished(other) == prefers_finished)
            return other;
        if (blamed == NOBODY)
            blamed = other;
    }
    return blamed;
}

struct heart {
    int first, blamed; /* one of the ranks, and whom it waits for */
    bool is_cycle;
    unsigned obstacles; /* a bit for each that the ranks meet */
};

static struct heart find_heart(struct process_set *members)
{
    struct heart heart = {0};
    struct process_set visited = {0};
    while (heart.first < rank_count - 1 && has_finished(heart.first))
        heart.first++;
    for (;; heart.first = heart.blamed) {
        heart.blamed = blamed_by(heart.first);
        heart.is_cycle = process_set_has(&visited, heart.first);
        if (heart.is_cycle || heart.blamed == NOBODY || has_finished(heart.blamed))
            break;
        process_set_add(&visited, heart.first);
    }
    process_set_add(members, heart.first);
    for (int next = heart.blamed; heart.is_cycle && next != heart.first; next = blamed_by(next))
        process_set_add(members, next);
    for (int other = 0; !heart.is_cycle && other < rank_count; other++)
        if (!has_finished(other) && blamed_by(other) == heart.blamed)
            process_set_add(members, other);
    EACH_RANK (member, members)
        heart.obstacles |= 1U << statement_of(member)->obstacle;
    return heart;
}

static struct process_set finished_and_awaited(int process)
{
    struct process_set set = {0};
    for (int other = 0; other < rank_count; other++)
        if (awaits(process, other) && has_finished(other))
            process_set_add(&set, other);
    return set;
}

static char *headline_for(const struct heart *heart, const struct process_set *members)
{
    struct phrase who = name_ranks(members);
    int count = count_ranks(members);
    const char *wait = count == 1 ? "waits" : "wait";
    if (heart->is_cycle)
        return format_string("%s %s for %s", who.text, wait,
                             count == 1   ? "itself"
                             : count == 2 ? "each other"
                                          : "each other, in a circle");
    if (heart->blamed == NOBODY)
        return format_string("%s %s for something that no rank will do", who.text, wait);
    struct process_set gone = finished_and_awaited(heart->first);
    return format_string("%s %s for %s, which %s %s", who.text, wait, name_ranks(&gone).text,
                         count_ranks(&gone) == 1 ? "has" : "have",
                         statement_of(heart->blamed) ? "reached MPI_Finalize" : "exited");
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

/* ---- Causes ---- */

/* A statement with advice is sure of its near miss. One without has only seen a stray message. */
static bool explain_near_miss(struct report *report, const struct process_set *among, bool sure)
{
    EACH_RANK (process, among) {
        const struct finding *account =
            statement_of(process) ? &statement_of(process)->account : NULL;
        if (account && account->explanation[0] && (account->advice[0] != '\0') == sure) {
            ADD_SENTENCE(report->explanation, "%s", account->explanation);
            ADD_SENTENCE(report->advice, "%s", account->advice);
            return true;
        }
    }
    return false;
}

/* Such as comm.allreduce. Advice about its sends and receives would only mislead. */
static bool explain_collective_of_messages(struct report *report, int process)
{
    call_site site = statement_of(process)->account.mentions[0].site;
    if (statement_of(process)->obstacle == OBSTACLE_COLLECTIVE || !(site & SITE_IS_PYTHON) ||
        call_meant_by(process) == site_base_id(site) ||
        !(call_table[call_meant_by(process)].flags & CALL_COLLECTIVE))
        return false;
    ADD_SENTENCE(report->explanation,
                 "%s is in %s (%s), a collective call that mpi4py makes out of messages.",
                 process_name(process).text, name_of(process, site),
                 place_phrase(process, site).text);
    ADD_SENTENCE(report->advice,
                 "Every rank must make that call, equally often and in the same order. "
                 "Look for an if, a return or a loop that depends on the rank.");
    return true;
}

static bool explain_mismatch(struct report *report, const struct process_set *everyone)
{
    EACH_RANK (process, &report->ranks)
        if (explain_collective_of_messages(report, process))
            return true;
    if (explain_near_miss(report, &report->ranks, true))
        return true;
    EACH_RANK (process, &report->ranks)
        if (explain_different_collectives(report, process) ||
            explain_receive_of_collective(report, process, blamed_by(process)))
            return true;
    return explain_near_miss(report, everyone, true);
}

#define ONLY(obstacle) (1U << OBSTACLE_##obstacle)

static bool is_any_in(const struct process_set *members, enum call_id one, enum call_id other)
{
    EACH_RANK (process, members) {
        enum call_id id = call_meant_by(process);
        if (id == one || id == other)
            return true;
    }
    return false;
}

static void explain_cycle(struct report *report, unsigned obstacles)
{
    bool alone = count_ranks(&report->ranks) == 1;
    const char *cause = "", *fix = "";
    if (alone && !(obstacles & ~(ONLY(SEND) | ONLY(RECEIVE)))) {
        cause = "It is its own partner here, and cannot make the matching call while it waits.";
        fix = "Check the source or dest; a loop over the other ranks should skip the rank itself. "
              "To send to itself, a rank needs MPI_Sendrecv or a nonblocking call.";
    } else if (obstacles == ONLY(RECEIVE) && is_any_in(&report->ranks, CALL_ID_INTERCOMM_CREATE,
                                                       CALL_ID_INTERCOMM_CREATE_FROM_GROUPS)) {
        cause = "MPI_Intercomm_create waits for the other group's leader.";
        fix = "Both leaders must pass the same peer_comm and tag, and as remote_leader each "
              "other's rank in peer_comm.";
    } else if (obstacles == ONLY(RECEIVE) &&
               is_any_in(&report->ranks, CALL_ID_SENDRECV, CALL_ID_SENDRECV_REPLACE)) {
        /* Such a rank has sent before it waits to receive. */
        cause = "Each waits for a message that is not on its way.";
        fix = "Check that each source names the rank whose dest is this one, that the tags agree, "
              "and that no earlier receive with a wildcard takes the message.";
    } else if (obstacles == ONLY(RECEIVE)) {
        cause = "Each waits to receive, so none gets as far as a send.";
        fix = "Use MPI_Sendrecv, or let one rank send first, or start the receives with MPI_Irecv "
              "and wait for them after the sends.";
    } else if (obstacles == ONLY(SEND)) {
        cause = "Each waits for its send to be received, so none gets as far as a receive.";
        fix = "Use MPI_Sendrecv, or let one rank receive first, or use MPI_Isend and wait for it "
              "after the receive.";
    } else if (obstacles == ONLY(COLLECTIVE)) {
        cause = "A collective call waits for all its ranks, and these are not in the same one.";
        fix = "Make the collective calls in the same order on every rank, on the same communicator "
              "or window.";
    } else if (obstacles & ONLY(LOCK)) {
        fix = "Unlock before any call that waits for another rank, and take several locks in the "
              "same order everywhere.";
    } else if (obstacles & ONLY(EPOCH)) {
        fix = "Each MPI_Win_start needs an MPI_Win_post on its targets, and each MPI_Win_wait an "
              "MPI_Win_complete on its origins. A rank that does both should post first.";
    } else if (obstacles & ONLY(COLLECTIVE)) {
        cause = "A collective call waits for all its ranks, but one of them waits for a message "
                "to be sent or received first.";
        fix = "Put each send and its receive on the same side of the collective, and check that "
              "every rank makes the collective call.";
    } else if (obstacles == (ONLY(SEND) | ONLY(RECEIVE))) {
        fix = "Check that each send and its receive agree on the ranks, the tag and the "
              "communicator, and that both ranks make them in the same order.";
    }
    ADD_SENTENCE(report->explanation, "%s", cause);
    ADD_SENTENCE(report->advice, "%s", fix);
}

static void explain_dead_end(struct report *report, const struct heart *heart)
{
    const struct statement *statement = statement_of(heart->first);
    struct process_set gone = finished_and_awaited(heart->first);
    struct phrase who = name_ranks(&gone);
    const char *call =
        statement->collective ? name_of(heart->first, statement->collective) : "the same call";
    if (rank_count == 1) {
        ADD_SENTENCE(report->explanation, "The job has only one rank.");
        ADD_SENTENCE(report->advice, "To start more, use mpiexec -n.");
    } else if (heart->blamed == NOBODY && statement->collective) {
        ADD_SENTENCE(report->explanation,
                     "All ranks have called %s, so their arguments do not fit together.", call);
        ADD_SENTENCE(report->advice, "Compare the roots, leaders, counts and datatypes; mpiexec "
                                     "--check finds most such differences.");
    } else if (heart->blamed == NOBODY) {
        return;
    } else if (statement->obstacle == OBSTACLE_COLLECTIVE) {
        ADD_SENTENCE(report->explanation, "This call is collective, but %s did not make it.",
                     who.text);
        ADD_SENTENCE(report->advice,
                     "Every rank must make %s%s, equally often. Look for an if, a return or a loop "
                     "that depends on the rank.",
                     statement->collective ? "the call to " : "", call);
    } else if (statement->obstacle == OBSTACLE_RECEIVE) {
        ADD_SENTENCE(report->explanation,
                     "No message that matches is on its way, and %s will send "
                     "no more.",
                     who.text);
        ADD_SENTENCE(report->advice, "Each receive needs a send of its own. Check the source, the "
                                     "send's dest, and how often each is called.");
    } else if (statement->obstacle == OBSTACLE_SEND) {
        ADD_SENTENCE(report->explanation, "%s never received this message.", who.text);
        ADD_SENTENCE(report->advice, "Each send needs a receive of its own. Check the dest, the "
                                     "receive's source, and how often each is called.");
    } else {
        explain_cycle(report, 1U << statement->obstacle);
    }
}

struct report *deadlock_explain(const char *kind)
{
    struct report *report = report_new(kind, NULL);
    struct heart heart = find_heart(&report->ranks);
    report->headline = headline_for(&heart, &report->ranks);
    add_whereabouts(report);
    if (heart.is_cycle && count_ranks(&report->ranks) > 2)
        describe_cycle(report, heart.first);

    struct process_set everyone;
    memset(&everyone, 0xff, sizeof everyone);
    if (!explain_mismatch(report, &everyone)) {
        if (heart.is_cycle)
            explain_cycle(report, heart.obstacles);
        else
            explain_dead_end(report, &heart);
        if (!explain_near_miss(report, &report->ranks, false))
            explain_near_miss(report, &everyone, false);
    }
    EACH_RANK (process, &report->ranks) {
        if (statement_of(process)->reason[0]) {
            ADD_SENTENCE(report->explanation, "%s", statement_of(process)->reason);
            break;
        }
    }
    return report;
}
