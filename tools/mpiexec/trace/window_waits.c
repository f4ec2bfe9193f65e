/* Finds whom the calls on a window waited for: a lock's holder, or an epoch's other side. */
#include "call_ids.h"
#include "tools/mpiexec/trace/waits.h"

/* A moment at which a rank let others go on. */
struct release {
    int team;
    uint64_t ns;
    int event;
    const struct epoch *epoch; /* of an unlock */
};

struct release_range {
    int first, limit;
};

/* Posts, then completes; and in the end the unlocks, which each_hold needs. */
static ARRAY_OF(struct release) releases;

static int *held_locks; /* by event: an epoch */

static int compare_releases(const void *left, const void *right)
{
    const struct release *first = left, *second = right;
    ORDER_BY(team);
    ORDER_BY(ns);
    return 0;
}

static int first_release_after(int team, uint64_t ns)
{
    int low = 0, high = releases.count;
    SEARCH(low, high, i, compare_releases(&releases.at[i], &(struct release){team, .ns = ns}) > 0);
    return low;
}

/* ---- Locks ---- */

static bool exclude_each_other(const struct epoch *first, const struct epoch *second)
{
    return (first->kind == EPOCH_EXCLUSIVE_LOCK || second->kind == EPOCH_EXCLUSIVE_LOCK) &&
           (first->target == second->target || first->kind == EPOCH_LOCK_ALL ||
            second->kind == EPOCH_LOCK_ALL);
}

static struct release_range releases_during(const struct wait_state *wait)
{
    int team = event_team(&run.events.at[wait->last]);
    /* One unlock may have been under way already. */
    return (struct release_range){MAX(first_release_after(team, wait_start_ns(wait)) - 1, 0),
                                  first_release_after(team, wait_end_ns(wait))};
}

/* The part of a wait for which this lock stood in its way. It may be empty. */
static struct lane_span hindrance(const struct wait_state *wait, const struct epoch *held)
{
    const struct event *lock = &run.events.at[held->opened_by];
    /* A shared lock also queues behind an exclusive one that is itself still waiting. */
    uint64_t from_ns =
        MAX(wait->wanted->kind == EPOCH_EXCLUSIVE_LOCK ? lock->end_ns : lock->start_ns,
            wait_start_ns(wait));
    uint64_t to_ns = MIN(run.events.at[held->closed_by].end_ns, wait_end_ns(wait));
    bool is_in_way = event_team(lock) == event_team(&run.events.at[wait->last]) &&
                     exclude_each_other(wait->wanted, held) &&
                     event_process(held->opened_by) != event_process(wait->last);
    return (struct lane_span){lock->lane, from_ns, is_in_way ? MAX(to_ns, from_ns) : from_ns};
}

static void blame_holders(struct wait_state *wait)
{
    struct release_range range = releases_during(wait);
    uint64_t longest_ns = 0;
    for (int i = range.first; i < range.limit; i++) {
        struct lane_span span = hindrance(wait, releases.at[i].epoch);
        if (span_length_ns(span))
            blame(wait->last, LATE_UNLOCK, releases.at[i].event, span.to_ns);
        if (span_length_ns(span) > longest_ns) {
            longest_ns = span_length_ns(span);
            wait->longest_hold = releases.at[i].epoch;
        }
    }
}

void each_hold(const struct wait_state *wait, int most,
               void (*visit)(struct lane_span span, int weight))
{
    struct release_range range = releases_during(wait);
    int step = 1 + (range.limit - range.first) / most;
    visit(hindrance(wait, wait->longest_hold), 1);
    for (int i = range.first; i < range.limit; i += step)
        if (releases.at[i].epoch != wait->longest_hold)
            visit(hindrance(wait, releases.at[i].epoch), step);
}

const struct epoch *lock_held_at(int event)
{
    return held_locks[event] < 0 ? NULL : &run.epochs.at[held_locks[event]];
}

static void find_held_locks(void)
{
    int *taken = allocate_indexes(releases.count), depth = 0;
    held_locks = allocate_indexes(run.events.count);
    for (int i = 0; i < releases.count; i++)
        held_locks[releases.at[i].epoch->opened_by] = (int)(releases.at[i].epoch - run.epochs.at);
    for (int event = 0; event < run.events.count; event++) {
        int opened = held_locks[event];
        while (depth && run.epochs.at[taken[depth - 1]].closed_by < event)
            depth--;
        held_locks[event] = depth ? taken[depth - 1] : -1;
        if (opened >= 0)
            taken[depth++] = opened;
    }
    free(taken);
}

void blame_locks(void)
{
    const struct epoch *limit = run.epochs.at + run.epochs.count;
    for (const struct epoch *epoch = run.epochs.at; epoch < limit; epoch++) {
        if (epoch->kind <= EPOCH_LOCK_ALL && epoch->closed_by >= 0) {
            const struct event *unlock = &run.events.at[epoch->closed_by];
            PUSH(releases,
                 (struct release){event_team(unlock), unlock->start_ns, epoch->closed_by, epoch});
        }
    }
    SORT(releases, compare_releases);
    find_held_locks();
    for (const struct epoch *epoch = run.epochs.at; epoch < limit; epoch++) {
        struct wait_state *wait = epoch->kind <= EPOCH_LOCK_ALL ? wait_of(epoch->opened_by) : NULL;
        if (wait && wait->last == epoch->opened_by) {
            wait->wanted = epoch;
            blame_holders(wait);
        }
    }
}

/* ---- Post, start, complete and wait ---- */

/* MPI_Win_wait and MPI_Win_test wait for completes, and other calls for posts. */
static bool awaits_completes(int id)
{
    return id == CALL_ID_WIN_WAIT || id == CALL_ID_WIN_TEST;
}

static bool takes_lock(int id)
{
    return id == CALL_ID_WIN_LOCK || id == CALL_ID_WIN_LOCK_ALL;
}

static void blame_last(enum call_id awaited)
{
    for (int i = 0; i < run.events.count; i++) {
        const struct event *event = &run.events.at[i];
        /* A complete may first have had to wait for a post. */
        if (spot_info(event->spot)->base_id == awaited)
            PUSH(releases,
                 (struct release){event_team(event), event->start_ns + event->waiting_ns, i, NULL});
    }
    SORT(releases, compare_releases);
    for (int i = 0; releases.count && i < waits.all.count; i++) {
        const struct wait_state *wait = &waits.all.at[i];
        const struct event *event = &run.events.at[wait->last];
        const struct call_info *info = spot_info(event->spot);
        if (wait->culprit >= 0 || info->flags & CALL_COLLECTIVE || takes_lock(info->base_id) ||
            awaits_completes(info->base_id) != (awaited == CALL_ID_WIN_COMPLETE))
            continue;
        int team = event_team(event), first = first_release_after(team, wait_start_ns(wait));
        for (int last = first_release_after(team, event->end_ns); last-- > first;)
            if (blame(wait->last, LATE_EPOCH, releases.at[last].event, releases.at[last].ns))
                break;
    }
    releases.count = 0;
}

void blame_epochs(void)
{
    blame_last(CALL_ID_WIN_POST);
    blame_last(CALL_ID_WIN_COMPLETE);
}
