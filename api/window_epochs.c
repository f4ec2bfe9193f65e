/* The calls that open and close a window's epochs. */
#include "api/window_arguments.h"
#include "api_calls.h"
#include "rma/epoch.h"

static inline int check_assertions(int assertions, int allowed, const char *names)
{
    if (UNLIKELY(assertions & ~allowed))
        return fail(MPI_ERR_ASSERT, "assert is %d, but must be 0 or %s", assertions, names);
    return MPI_SUCCESS;
}

int api_win_fence(int assert, MPI_Win win)
{
    struct window *window;
    TRY(RESOLVE(win, KIND_WIN, &window));
    TRY(check_assertions(
        assert, MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED,
        "consist of MPI_MODE_NOSTORE, MPI_MODE_NOPUT, MPI_MODE_NOPRECEDE and MPI_MODE_NOSUCCEED"));
    return epoch_fence(window, assert);
}

int api_win_post(MPI_Group group, int assert, MPI_Win win)
{
    struct window *window;
    struct group *origins;
    TRY(RESOLVE(win, KIND_WIN, &window));
    TRY(RESOLVE(group, KIND_GROUP, &origins));
    TRY(check_assertions(assert, MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT,
                         "consist of MPI_MODE_NOCHECK, MPI_MODE_NOSTORE and MPI_MODE_NOPUT"));
    return epoch_post(window, origins);
}

int api_win_start(MPI_Group group, int assert, MPI_Win win)
{
    struct window *window;
    struct group *targets;
    TRY(RESOLVE(win, KIND_WIN, &window));
    TRY(RESOLVE(group, KIND_GROUP, &targets));
    TRY(check_assertions(assert, MPI_MODE_NOCHECK, "MPI_MODE_NOCHECK"));
    return epoch_start(window, targets);
}

int api_win_complete(MPI_Win win)
{
    struct window *window;
    TRY(RESOLVE(win, KIND_WIN, &window));
    return epoch_complete(window);
}

int api_win_wait(MPI_Win win)
{
    return api_win_test(win, NULL);
}

int api_win_test(MPI_Win win, int *flag)
{
    struct window *window;
    TRY(RESOLVE(win, KIND_WIN, &window));
    return epoch_wait(window, flag);
}

static inline int lock(struct window *window, int target, enum access_state mode, int assertions)
{
    TRY(check_assertions(assertions, MPI_MODE_NOCHECK, "MPI_MODE_NOCHECK"));
    return epoch_lock(window, target, assertions ? ACCESS_UNCHECKED : mode);
}

int api_win_lock(int lock_type, int rank, int assert, MPI_Win win)
{
    struct window *window;
    TRY(resolve_target(win, rank, "rank", &window));
    if (UNLIKELY(lock_type != MPI_LOCK_EXCLUSIVE && lock_type != MPI_LOCK_SHARED))
        return fail(MPI_ERR_LOCKTYPE,
                    "lock_type is %d, but must be MPI_LOCK_EXCLUSIVE or MPI_LOCK_SHARED",
                    lock_type);
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    return lock(window, rank, lock_type == MPI_LOCK_SHARED ? ACCESS_SHARED : ACCESS_EXCLUSIVE,
                assert);
}

int api_win_lock_all(int assert, MPI_Win win)
{
    struct window *window;
    TRY(RESOLVE(win, KIND_WIN, &window));
    return lock(window, EVERY_TARGET, ACCESS_SHARED, assert);
}

int api_win_unlock(int rank, MPI_Win win)
{
    struct window *window;
    TRY(resolve_target(win, rank, "rank", &window));
    return rank == MPI_PROC_NULL ? MPI_SUCCESS : epoch_unlock(window, rank);
}

int api_win_unlock_all(MPI_Win win)
{
    struct window *window;
    TRY(RESOLVE(win, KIND_WIN, &window));
    return epoch_unlock(window, EVERY_TARGET);
}

static inline int flush(int rank, MPI_Win win, bool at_target_too)
{
    struct window *window;
    TRY(resolve_target(win, rank, "rank", &window));
    return rank == MPI_PROC_NULL ? MPI_SUCCESS : epoch_flush(window, rank, at_target_too);
}

int api_win_flush(int rank, MPI_Win win)
{
    return flush(rank, win, true);
}

int api_win_flush_local(int rank, MPI_Win win)
{
    return flush(rank, win, false);
}

int api_win_flush_all(MPI_Win win)
{
    struct window *window;
    TRY(RESOLVE(win, KIND_WIN, &window));
    return epoch_flush(window, EVERY_TARGET, true);
}

int api_win_flush_local_all(MPI_Win win)
{
    struct window *window;
    TRY(RESOLVE(win, KIND_WIN, &window));
    return epoch_flush(window, EVERY_TARGET, false);
}

int api_win_sync(MPI_Win win)
{
    struct window *window;
    TRY(RESOLVE(win, KIND_WIN, &window));
    epoch_sync();
    return MPI_SUCCESS;
}
