/* What the generated entry of every MPI call does before and after its hand-written api_ function.
 *
 *     int PMPI_Send(const void *buf, int count, ...)
 *     {
 *         const union argument arguments[] = {{.pointer = buf}, {.number = count}, ...};
 *         struct call call;
 *         int error = call_enter(&call, CALL_ID_SEND, arguments, __builtin_return_address(0));
 *         if (!error)
 *             error = api_send(buf, count, ...);
 *         if (!error)
 *             catch_up_if_needed();
 *         return call_leave(&call, error);
 *     }
 */
#ifndef CHALK_API_ENTRY_H
#define CHALK_API_ENTRY_H

#include "src/base/error.h"
#include "src/base/seam.h"

int call_enter_carefully(struct call *call);
int call_leave_carefully(struct call *call, int error);

/* For an argument that must point somewhere. Returns MPI_ERR_ARG. */
COLD int refuse_null(const char *argument);

static inline int call_enter(struct call *call, int id, const union argument *arguments,
                             const void *return_address)
{
    call_site place = (uintptr_t)return_address;
    if (UNLIKELY(this_thread.next_site)) {
        place = this_thread.next_site;
        this_thread.next_site = 0;
    }
    *call = (struct call){.site = place | (call_site)id << SITE_ADDRESS_BITS,
                          .arguments = arguments,
                          .outer = this_thread.call};
    this_thread.call = call;
    return UNLIKELY(calls_need_care) ? call_enter_carefully(call) : MPI_SUCCESS;
}

/* Runs the error handler if `error` is not MPI_SUCCESS. */
static inline int call_leave(struct call *call, int error)
{
    if (UNLIKELY(error || calls_need_care))
        error = call_leave_carefully(call, error);
    this_thread.call = call->outer;
    return error;
}

#endif
