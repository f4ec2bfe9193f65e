/* What the two files of the tool interface, MPI_T, share.
 *
 * Its calls have no call record and no error handlers, and work whether or not MPI is running.
 * Results that describe something are optional: a tool passes null for those that it does not need.
 */
#ifndef CHALK_API_TOOLS_H
#define CHALK_API_TOOLS_H

#include "instruments/mpit/handles.h"
#include "instruments/mpit/variables.h"
#include "src/base/error.h"

/* Fails unless MPI_T_init_thread is in force. */
static inline int tools_check_ready(void)
{
    MPIT_LOCKED;
    return mpit_is_ready() ? MPI_SUCCESS : MPI_T_ERR_NOT_INITIALIZED;
}

static inline int tools_check_index(int index, int count)
{
    TRY(tools_check_ready());
    return index >= 0 && index < count ? MPI_SUCCESS : MPI_T_ERR_INVALID_INDEX;
}

#endif
