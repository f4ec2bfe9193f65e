/* The careful way into and out of a call: before MPI has started, among threads, with listeners,
 * from Python, or with an error. */
#include "api/entry.h"

#include "api/lifetime.h"
#include "api/raise.h"
#include "instruments/report/finding.h"
#include "instruments/report/polling.h"
#include "instruments/report/python.h"
#include "src/base/hold.h"
#include "src/base/threads.h"
#include "src/shm/wait.h"

/* A child of fork shares its parent's inbox and place in the job, but is no rank. */
static bool is_forked;

static void note_fork(void)
{
    is_forked = lifetime.users;
    calls_need_care = true;
}

__attribute__((constructor)) static void watch_forks(void)
{
    if (pthread_atfork(NULL, NULL, note_fork))
        die("out of memory");
}

static COLD int check_call_of_child(const struct call_info *info)
{
    if (!(info->flags & CALL_COLLECTIVE) &&
        !(call_takes(info, PARAMETER_TAG) && call_takes(info, PARAMETER_COMM)))
        return MPI_SUCCESS;
    return fail(MPI_ERR_OTHER,
                "this process was forked from %s, as a pool's workers are, and only the rank "
                "itself can communicate; make this call in the parent",
                own_name().text);
}

static COLD int refuse_while_closed(const struct call *call)
{
    python_watch();
    if (!lifetime.finalized)
        return fail(MPI_ERR_OTHER, "MPI has not been started; call MPI_Init first");
    if (site_base_id(call->site) == CALL_ID_FINALIZE)
        record_error(MPI_ERR_OTHER, "MPI has already been shut down; call MPI_Finalize only once");
    else
        record_error(MPI_ERR_OTHER, "MPI has already been shut down; move this call before %s",
                     site_info(lifetime.finalized)->name);
    error_relate("it was shut down by", THIS_PROCESS, lifetime.finalized);
    return MPI_ERR_OTHER;
}

int call_enter_carefully(struct call *call)
{
    /* --ignore-in goes by the library's own address. */
    if (UNLIKELY(python_is_running) && !site_is_exempt(call->site))
        python_locate(call);
    if (threads_multiple) {
        library_lock_take();
        /* MPI_Init may have chosen a lower level while this thread waited. */
        if (!threads_multiple)
            library_lock_release();
    }
    if (!lifetime.users)
        return site_info(call->site)->flags & CALL_ANYTIME ? MPI_SUCCESS
                                                           : refuse_while_closed(call);
    if (UNLIKELY(polls_are_timed))
        polling_call_begins(call);
    NOTIFY(call_begins, call);
    return UNLIKELY(is_forked) ? check_call_of_child(site_info(call->site)) : MPI_SUCCESS;
}

int call_leave_carefully(struct call *call, int error)
{
    for (int i = lifetime.users ? listener_count : 0; i-- > 0;)
        if (listeners[i]->call_ends)
            listeners[i]->call_ends(call, error);
    release_holds(call);
    if (error)
        error = raise_error(call, error);
    if (UNLIKELY(polls_are_timed))
        polling_call_ends(call);
    if (threads_multiple) {
        wake_other_threads();
        threads_unlock();
    }
    return error;
}
