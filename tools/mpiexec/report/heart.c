/* Follows the ranks' statements from one to the next. */
#include "tools/mpiexec/report/heart.h"

bool has_finished(int process)
{
    return !statement_of(process) || statement_of(process)->obstacle == OBSTACLE_FINALIZE;
}

static enum call_id meaning_of(int process, call_site site)
{
    const struct method *method = method_at(place_of(process, site), site);
    return method ? method->meaning : site_base_id(site);
}

enum call_id call_meant_by(int process)
{
    return meaning_of(process, statement_of(process)->account.mentions[0].site);
}

bool is_collective_of_messages(int process, call_site site)
{
    return !(site_info(site)->flags & CALL_COLLECTIVE) &&
           call_table[meaning_of(process, site)].flags & CALL_COLLECTIVE;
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

call_site collective_of(int member, const struct team_progress *team, uint64_t number)
{
    const struct team_progress *progress = progress_of(member, team);
    bool known = progress && number && progress->begun - number < RECENT_COLLECTIVES;
    return known ? progress->recent[number % RECENT_COLLECTIVES] : 0;
}

static bool has_joined(int member, const struct statement *waiting)
{
    const struct team_progress *progress = progress_of(member, &waiting->team);
    call_site theirs = collective_of(member, &waiting->team, waiting->number);
    if (!waiting->number && statement_of(member))
        theirs = statement_of(member)->collective;
    /* It may be so far ahead that it has forgotten. */
    if (!theirs)
        return waiting->number && progress && progress->begun > waiting->number;
    return site_base_id(theirs) == site_base_id(waiting->collective);
}

bool awaits(int process, int other)
{
    const struct statement *statement = statement_of(process);
    return process_set_has(&statement->awaited, other) &&
           !(statement->collective && has_joined(other, statement));
}

/* ---- The heart ---- */

/* One that has finished is to blame, unless any other would do instead. */
int blamed_by(int process)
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

static struct heart follow_waits(void)
{
    struct heart heart = {0};
    struct process_set visited = {0};
    while (heart.first < rank_count - 1 && has_finished(heart.first))
        heart.first++;
    for (;; heart.first = heart.blamed) {
        heart.blamed = blamed_by(heart.first);
        heart.shape = heart.blamed == NOBODY       ? HEART_NOBODY
                      : has_finished(heart.blamed) ? HEART_DEAD_END
                                                   : HEART_CYCLE;
        if (heart.shape != HEART_CYCLE || process_set_has(&visited, heart.first))
            return heart;
        process_set_add(&visited, heart.first);
    }
}

static bool takes_any_sender(int process)
{
    const struct statement *statement = statement_of(process);
    return statement->obstacle == OBSTACLE_RECEIVE && statement->partner == MPI_ANY_SOURCE &&
           count_ranks(&statement->awaited) > 1;
}

static bool belongs(const struct heart *heart, int process)
{
    return !has_finished(process) &&
           (heart->shape == HEART_ANY_SENDER ? takes_any_sender(process)
                                             : blamed_by(process) == heart->blamed);
}

struct heart find_heart(struct process_set *members)
{
    struct heart heart = follow_waits();
    struct process_set cycle = {0};
    for (int next = heart.first; heart.shape == HEART_CYCLE && !process_set_has(&cycle, next);
         next = blamed_by(next)) {
        process_set_add(&cycle, next);
        if (takes_any_sender(next))
            heart = (struct heart){HEART_ANY_SENDER, next, .blamed = blamed_by(next)};
    }
    for (int process = 0; process < rank_count; process++) {
        if (!(heart.shape == HEART_CYCLE ? process_set_has(&cycle, process)
                                         : belongs(&heart, process)))
            continue;
        const struct statement *statement = statement_of(process);
        process_set_add(members, process);
        heart.obstacles |=
            1U << (is_collective_of_messages(process, statement->account.mentions[0].site)
                       ? OBSTACLE_COLLECTIVE
                       : statement->obstacle);
    }
    return heart;
}

/* A rank in a collective waits for everyone, so one that waits for something else says more. */
int most_telling(const struct heart *heart, const struct process_set *members)
{
    if (statement_of(heart->first) && statement_of(heart->first)->obstacle == OBSTACLE_COLLECTIVE)
        EACH_RANK (process, members)
            if (statement_of(process)->obstacle != OBSTACLE_COLLECTIVE)
                return process;
    return heart->first;
}

/* ---- A job that is interrupted ---- */

static bool is_waiting(int process)
{
    return !has_finished(process) && statement_of(process)->obstacle != OBSTACLE_NONE;
}

/* It computes, or is stopped, or has yet to call MPI_Init. */
static bool is_busy(int process)
{
    return ranks[process].running &&
           (!statement_of(process) || statement_of(process)->obstacle == OBSTACLE_NONE);
}

static int first_that(bool (*holds)(int process))
{
    for (int process = 0; process < rank_count; process++)
        if (holds(process))
            return process;
    return NOBODY;
}

int find_holdup(void)
{
    int process = first_that(is_waiting);
    if (process == NOBODY)
        return MAX(first_that(is_busy), 0);
    for (struct process_set visited = {0}; !process_set_has(&visited, process);) {
        process_set_add(&visited, process);
        for (int other = 0; other < rank_count; other++)
            if (awaits(process, other) && is_busy(other))
                return other;
        int blamed = blamed_by(process);
        if (blamed != NOBODY && is_waiting(blamed))
            process = blamed;
    }
    return process;
}
