/* When a wait on a window is over, and who keeps it from being so. */
#include "rma/waits.h"

static uint64_t barriers_of(const struct window_wait *wait, int rank)
{
    return load_relaxed(&part_of(wait->window, rank)->barriers[wait->barrier]);
}

static enum exposure exposure_of(const struct window *window, int origin, int target)
{
    return (enum exposure)load_acquire8(&pair_of(window, origin, target)->exposure);
}

bool window_wait_is_over(void *argument)
{
    const struct window_wait *wait = argument;
    const struct window *window = wait->window;
    switch (wait->kind) {
    case FOR_BARRIER:
        return load_acquire(&window->area->arrivals[wait->barrier]) >=
               barriers_of(wait, window->rank) * window->size;
    case FOR_POST:
        /* Another thread may have seen the post, and completed the epoch since. */
        return access_state(window, wait->target) != ACCESS_AWAITS_POST ||
               exposure_of(window, window->rank, wait->target) == EXPOSURE_POSTED;
    default:
        ASSERT(wait->kind == FOR_COMPLETIONS);
        for (int i = 0; i < window->posted.count; i++)
            if (exposure_of(window, window->posted.ranks[i], window->rank) != EXPOSURE_COMPLETED)
                return false;
        return true;
    }
}

static bool holds_lock(const struct window *window, int rank, int target, call_site *site)
{
    if (load_acquire8(&pair_of(window, rank, target)->access) < ACCESS_SHARED)
        return false;
    *site = lock_site(window, rank, target);
    return true;
}

bool window_wait_needs(const struct window_wait *wait, int rank, call_site *site)
{
    const struct window *window = wait->window;
    *site = 0;
    switch (wait->kind) {
    case FOR_BARRIER:
        return barriers_of(wait, rank) < barriers_of(wait, window->rank);
    case FOR_POST:
        return rank == wait->target;
    case FOR_COMPLETIONS:
        return exposure_of(window, rank, window->rank) == EXPOSURE_POSTED;
    default:
        return holds_lock(window, rank, wait->target, site);
    }
}
