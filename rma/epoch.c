/* The three kinds of epoch: between fences, from start to complete, and under a lock. */
#include "rma/epoch.h"

#include "rma/lock.h"
#include "rma/queue.h"
#include "rma/waits.h"

#define PASSIVE_CALLS_PER_POLL 128

static COLD int refuse(const char *sentence, const char *label, call_site site)
{
    record_error(MPI_ERR_RMA_SYNC, "%s", sentence);
    error_relate(label, THIS_PROCESS, site);
    return MPI_ERR_RMA_SYNC;
}

/* The first rank that this one has locked. */
static int some_locked_rank(const struct window *window)
{
    ASSERT(window->locks > 0);
    int target = 0;
    while (access_state(window, target) == ACCESS_NONE)
        target++;
    return target;
}

static COLD int refuse_while_locked(const struct window *window)
{
    int target = some_locked_rank(window);
    if (window->locked_all)
        record_error(MPI_ERR_RMA_SYNC,
                     "this rank has locked the whole window; call MPI_Win_unlock_all first");
    else
        record_error(MPI_ERR_RMA_SYNC,
                     "this rank still has rank %d of the window locked; call MPI_Win_unlock first",
                     target);
    error_relate("it was locked by", THIS_PROCESS, lock_site(window, window->rank, target));
    return MPI_ERR_RMA_SYNC;
}

/* Adds to the error that this rank has not locked what it needs. */
static COLD int relate_latest_epoch(const struct window *window)
{
    if (window->locks)
        error_relate("another rank was locked by", THIS_PROCESS,
                     lock_site(window, window->rank, some_locked_rank(window)));
    else
        error_relate("the last epoch was closed by", THIS_PROCESS, window->closed);
    return MPI_ERR_RMA_SYNC;
}

static int check_unlocked(const struct window *window)
{
    return window->locks ? refuse_while_locked(window) : MPI_SUCCESS;
}

static int check_completed(const struct window *window)
{
    if (UNLIKELY(window->started.opened))
        return refuse("this rank's access epoch is still open; call MPI_Win_complete first",
                      "it was opened by", window->started.opened);
    return MPI_SUCCESS;
}

static int check_unexposed(const struct window *window)
{
    if (window->posted.opened)
        return refuse("this rank's exposure epoch is still open; call MPI_Win_wait first",
                      "it was opened by", window->posted.opened);
    return MPI_SUCCESS;
}

static int check_fenced(const struct window *window)
{
    if (UNLIKELY(window->unfenced))
        return refuse("this rank has accessed the window since its last fence, and only another "
                      "MPI_Win_fence can complete that",
                      "the access was made by", window->unfenced);
    return MPI_SUCCESS;
}

int epoch_check_all_closed(const struct window *window)
{
    TRY(check_unlocked(window));
    TRY(check_completed(window));
    TRY(check_unexposed(window));
    return check_fenced(window);
}

int epoch_fence(struct window *window, int assertions)
{
    TRY(check_unlocked(window));
    TRY(check_completed(window));
    TRY(check_unexposed(window));
    if (assertions & MPI_MODE_NOPRECEDE && window->unfenced)
        return refuse("assert has MPI_MODE_NOPRECEDE, but this fence has an access to complete",
                      "the access was made by", window->unfenced);
    window_barrier(window, BARRIER_FENCE);
    queue_drain(); /* every origin submitted its messages before it arrived */
    window->unfenced = 0;
    window->closed = current_site();
    window->fenced = !(assertions & MPI_MODE_NOSUCCEED);
    return MPI_SUCCESS;
}

static int choose_partners(struct window *window, struct partners *partners, struct group *group)
{
    if (group->size > partners->capacity) {
        partners->capacity = group->size;
        partners->ranks = reallocate(partners->ranks, group->size, sizeof(int));
    }
    for (int i = 0; i < group->size; i++)
        if ((partners->ranks[i] = group_rank_of(window->group, group->ids[i])) == MPI_UNDEFINED)
            return fail(MPI_ERR_GROUP, "rank %d of group is not one of the window's processes", i);
    partners->count = group->size;
    partners->opened = current_site();
    window->fenced = false;
    return MPI_SUCCESS;
}

int epoch_post(struct window *window, struct group *origins)
{
    TRY(check_unexposed(window));
    TRY(check_fenced(window));
    TRY(choose_partners(window, &window->posted, origins));
    for (int i = 0; i < window->posted.count; i++) {
        int origin = window->posted.ranks[i];
        /* Puts our own use of the window before the origin's accesses. Pairs with the acquire in
         * window_wait_is_over. */
        store_release8(&pair_of(window, origin, window->rank)->exposure, EXPOSURE_POSTED);
        wake(window_process(window, origin));
    }
    return MPI_SUCCESS;
}

static void await_post(struct window *window, int target)
{
    if (access_state(window, target) != ACCESS_AWAITS_POST)
        return;
    wait_until(WAIT_WINDOW, window_wait_is_over,
               &(struct window_wait){window, FOR_POST, .target = target});
    if (access_state(window, target) == ACCESS_AWAITS_POST)
        store_release8(&window->pairs[target].access, ACCESS_POSTED);
}

int epoch_start(struct window *window, struct group *targets)
{
    TRY(check_unlocked(window));
    TRY(check_completed(window));
    TRY(check_fenced(window));
    TRY(choose_partners(window, &window->started, targets));
    for (int i = 0; i < window->started.count; i++)
        store_release8(&window->pairs[window->started.ranks[i]].access, ACCESS_AWAITS_POST);

    /* An access waits for its target's post, but a plain load or store cannot. */
    if (window->flavor == MPI_WIN_FLAVOR_SHARED)
        for (int i = 0; i < window->started.count; i++)
            if (window->started.ranks[i] != window->rank)
                await_post(window, window->started.ranks[i]);
    return MPI_SUCCESS;
}

int epoch_complete(struct window *window)
{
    if (!window->started.opened)
        return refuse("there is no access epoch to complete; MPI_Win_start opens one",
                      "the last epoch was closed by", window->closed);
    for (int i = 0; i < window->started.count; i++) {
        int target = window->started.ranks[i];
        await_post(window, target);
        store_release8(&window->pairs[target].access, ACCESS_NONE);
        /* Puts our accesses, made or queued, before the end of the target's wait. Pairs with the
         * acquire in window_wait_is_over. */
        store_release8(&window->pairs[target].exposure, EXPOSURE_COMPLETED);
        wake(window_process(window, target));
    }
    window->started.opened = 0;
    window->closed = current_site();
    return MPI_SUCCESS;
}

int epoch_wait(struct window *window, int *over)
{
    if (!window->posted.opened)
        return fail(MPI_ERR_RMA_SYNC, "there is no exposure epoch to end; MPI_Win_post opens one");
    struct window_wait wait = {.window = window, .kind = FOR_COMPLETIONS};
    if (!over)
        wait_until(WAIT_WINDOW, window_wait_is_over, &wait);
    else if (!(*over = poll_for(WAIT_WINDOW, window_wait_is_over, &wait)))
        return MPI_SUCCESS;
    queue_drain();
    for (int i = 0; i < window->posted.count; i++)
        store_release8(&pair_of(window, window->posted.ranks[i], window->rank)->exposure,
                       EXPOSURE_CLOSED);
    window->posted.opened = 0;
    return MPI_SUCCESS;
}

int epoch_admit_slowly(struct window *window, int target)
{
    if (access_state(window, target) == ACCESS_AWAITS_POST) {
        await_post(window, target);
        return MPI_SUCCESS;
    }
    if (window->started.opened) {
        record_error(MPI_ERR_RMA_SYNC,
                     "target_rank is %d, which is not in the group that MPI_Win_start was given",
                     target);
        error_relate("the epoch was opened by", THIS_PROCESS, window->started.opened);
        return MPI_ERR_RMA_SYNC;
    }
    if (window->fenced) {
        window->unfenced = current_site();
        return MPI_SUCCESS;
    }
    if (window->locks)
        record_error(MPI_ERR_RMA_SYNC,
                     "target_rank is %d, but this rank has locked rank %d of the window instead",
                     target, some_locked_rank(window));
    else
        record_error(MPI_ERR_RMA_SYNC,
                     "no epoch is open on the window; open one with MPI_Win_fence (without "
                     "MPI_MODE_NOSUCCEED), MPI_Win_lock, MPI_Win_lock_all or MPI_Win_start");
    return relate_latest_epoch(window);
}

/* A loop of passive calls may be polling for another rank's update, and never waits. */
static inline void let_others_work(void)
{
    static unsigned calls;
    if (UNLIKELY(++calls % PASSIVE_CALLS_PER_POLL == 0))
        poll_once();
}

static inline void lock_one(struct window *window, int target, enum access_state mode, int noted)
{
    window->locks++;
    if (mode != ACCESS_UNCHECKED && UNLIKELY(gate))
        gate->lock(window, target, mode);
    else if (mode != ACCESS_UNCHECKED)
        lock_acquire(window, target, mode);
    store_release8(&window->pairs[target].access, mode);
    part_of(window, window->rank)->lock_sites[(unsigned)target % LOCK_SITES] =
        (struct lock_site){current_site(), noted};
}

static __attribute__((noinline)) int lock_carefully(struct window *window, int target,
                                                    enum access_state mode)
{
    TRY(check_completed(window));
    TRY(check_fenced(window));
    if (UNLIKELY(target == EVERY_TARGET || window->locked_all))
        TRY(check_unlocked(window));
    else if (UNLIKELY(access_state(window, target) != ACCESS_NONE))
        return refuse("this rank has locked that rank already; call MPI_Win_unlock first",
                      "it was locked by", lock_site(window, window->rank, target));
    window->fenced = false;
    window->locked_all = target == EVERY_TARGET;
    if (target != EVERY_TARGET)
        lock_one(window, target, mode, target);
    else
        for (int rank = 0; rank < window->size; rank++)
            lock_one(window, rank, mode, EVERY_TARGET);
    return MPI_SUCCESS;
}

int epoch_lock(struct window *window, int target, enum access_state mode)
{
    if (target == EVERY_TARGET || window->locks || window->started.opened || window->unfenced)
        return lock_carefully(window, target, mode);
    window->fenced = false;
    lock_one(window, target, mode, target);
    return MPI_SUCCESS;
}

static COLD int refuse_unlocked(const struct window *window, int target)
{
    if (target == EVERY_TARGET)
        record_error(MPI_ERR_RMA_SYNC, "this call needs a passive-target epoch; open one with "
                                       "MPI_Win_lock or MPI_Win_lock_all");
    else
        record_error(MPI_ERR_RMA_SYNC,
                     "this rank has not locked rank %d of the window, as this call needs; "
                     "MPI_Win_lock and MPI_Win_lock_all do that",
                     target);
    return relate_latest_epoch(window);
}

static inline int check_locked(const struct window *window, int target)
{
    bool locked =
        target == EVERY_TARGET ? window->locks : access_state(window, target) >= ACCESS_UNCHECKED;
    return LIKELY(locked) ? MPI_SUCCESS : refuse_unlocked(window, target);
}

static inline void flush_queues(const struct window *window, int target)
{
    if (target == EVERY_TARGET)
        queue_flush_all();
    else if (part_of(window, target)->queue)
        queue_flush(window->group->processes[target]);
}

static inline void unlock_one(struct window *window, int target)
{
    enum access_state mode = access_state(window, target);
    store_release8(&window->pairs[target].access, ACCESS_NONE);
    window->locks--;
    if (mode == ACCESS_UNCHECKED)
        full_fence(); /* in place of lock_release's: the accesses come before all that follows */
    else if (UNLIKELY(gate))
        gate->unlock(window, target, mode);
    else
        lock_release(window, target, mode);
}

static __attribute__((noinline)) void unlock_all(struct window *window)
{
    for (int rank = 0; rank < window->size; rank++)
        unlock_one(window, rank);
    window->locked_all = false;
}

int epoch_unlock(struct window *window, int target)
{
    TRY(check_locked(window, target));
    if (UNLIKELY(window->locked_all != (target == EVERY_TARGET)))
        return refuse_while_locked(window);
    flush_queues(window, target);
    if (target == EVERY_TARGET)
        unlock_all(window);
    else
        unlock_one(window, target);
    window->closed = current_site();
    let_others_work();
    return MPI_SUCCESS;
}

int epoch_flush(struct window *window, int target, bool at_target_too)
{
    TRY(check_locked(window, target));
    if (at_target_too)
        flush_queues(window, target);
    /* A put into shared memory is a plain store. This puts it before our later loads, as "set my
     * flag, then read yours" needs. Pairs with the other rank's flush or sync. */
    full_fence();
    let_others_work();
    return MPI_SUCCESS;
}

void epoch_sync(void)
{
    queue_drain();
    /* Puts the program's earlier loads and stores in the window before its later ones. Pairs with
     * another rank's sync, flush or unlock. */
    full_fence();
    let_others_work();
}
