/* Walks back from the end of the run, and at each wait goes over to the rank that ended it. */
#include "tools/mpiexec/trace/waits.h"

static uint64_t logged_end_ns(int lane)
{
    return run.lanes.at[lane].event_count ? MIN(run.lanes.at[lane].ended_ns, run.cut_ns) : 0;
}

/* The lane's latest wait that another rank had ended by then. `unseen` counts the lane's events
 * that the path has yet to pass, so it cannot go round in a circle. */
static const struct wait_state *previous_wait(int lane, uint64_t ns, int *unseen)
{
    while (*unseen > 0) {
        const struct wait_state *wait = wait_of(run.lanes.at[lane].first_event + --*unseen);
        if (wait && wait->culprit >= 0 && wait->ended_ns <= ns)
            return wait;
    }
    return NULL;
}

struct critical_path find_critical_path(void)
{
    struct critical_path path = {0};
    if (!run.events.count)
        return path;
    int *unseen = allocate_indexes(run.lanes.count), lane = 0;
    for (int i = 0; i < run.lanes.count; i++) {
        unseen[i] = run.lanes.at[i].event_count;
        lane = logged_end_ns(i) > logged_end_ns(lane) ? i : lane;
    }
    uint64_t ns = logged_end_ns(lane);
    for (const struct wait_state *wait; (wait = previous_wait(lane, ns, &unseen[lane]));) {
        PUSH(path, (struct path_piece){lane, wait->ended_ns, ns});
        lane = run.events.at[wait->culprit].lane;
        ns = wait->ended_ns;
    }
    PUSH(path, (struct path_piece){lane, MIN(run.lanes.at[lane].began_ns, ns), ns});
    free(unseen);

    for (int low = 0, high = path.count - 1; low < high; low++, high--) {
        struct path_piece piece = path.at[low];
        path.at[low] = path.at[high];
        path.at[high] = piece;
    }
    return path;
}
