/* The careful way into and out of a call: before MPI has started, among threads, with listeners,
 * from Python, or with an error. */
#include "api/entry.h"

#include "api/lifetime.h"
#include "api/raise.h"
#include "instruments/report/python.h"
#include "src/base/hold.h"
#include "src/base/threads.h"
#include "src/shm/wait.h"

bool calls_need_care = true;

static COLD int refuse_while_closed(void)
{
    python_watch();
    if (!lifetime.finalized)
        return fail(MPI_ERR_OTHER, "MPI has not been started; call MPI_Init first");
    record_error(MPI_ERR_OTHER, "MPI has already been shut down; move this call before "
                                "MPI_Finalize");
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
        return site_info(call->site)->flags & CALL_ANYTIME ? MPI_SUCCESS : refuse_while_closed();
    NOTIFY(call_begins, call);
    return MPI_SUCCESS;
}

int call_leave_carefully(struct call *call, int error)
{
    for (int i = lifetime.users ? listener_count : 0; i-- > 0;)
        if (listeners[i]->call_ends)
            listeners[i]->call_ends(call, error);
    release_holds(call);
    if (error)
        error = raise_error(call, error);
    if (threads_multiple) {
        wake_other_threads();
        threads_unlock();
    }
    return error;
}
