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

static ARRAY_OF(struct release) releases;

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

static void blame_holders(const struct epoch *wanted, struct wait_state *wait)
{
    int team = event_team(&run.events.at[wanted->opened_by]);
    int limit = first_release_after(team, wait_end_ns(wait));
    /* One unlock may have been under way already. */
    for (int i = MAX(first_release_after(team, wait_start_ns(wait)) - 1, 0); i < limit; i++) {
        const struct release *release = &releases.at[i];
        if (release->team != team || !exclude_each_other(wanted, release->epoch) ||
            event_process(release->event) == event_process(wanted->opened_by))
            continue;
        /* A shared lock also queues behind an exclusive one that is itself still waiting. */
        const struct event *lock = &run.events.at[release->epoch->opened_by];
        uint64_t from_ns = MAX(wanted->kind == EPOCH_EXCLUSIVE_LOCK ? lock->end_ns : lock->start_ns,
                               wait_start_ns(wait));
        uint64_t until_ns = MIN(run.events.at[release->event].end_ns, wait_end_ns(wait));
        if (until_ns <= from_ns)
            continue;
        if (blame(wanted->opened_by, LATE_UNLOCK, release->event, until_ns))
            wait->last_hold = release->epoch;
        if (until_ns - from_ns > wait->held_until_ns - wait->held_from_ns) {
            wait->longest_hold = release->epoch;
            wait->held_from_ns = from_ns;
            wait->held_until_ns = until_ns;
        }
    }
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
    for (const struct epoch *epoch = run.epochs.at; epoch < limit; epoch++)
        if (epoch->kind <= EPOCH_LOCK_ALL && wait_of(epoch->opened_by))
            blame_holders(epoch, wait_of(epoch->opened_by));
    releases.count = 0;
}

/* ---- Post, start, complete and wait ---- */

/* MPI_Win_wait and MPI_Win_test wait for completes, and other calls for posts. */
static bool awaits_completes(int id)
{
    return id == CALL_ID_WIN_WAIT || id == CALL_ID_WIN_TEST;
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
        if (wait->culprit >= 0 || info->flags & CALL_COLLECTIVE ||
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
