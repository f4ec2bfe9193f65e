/* Checks that the calls on windows share. */
#ifndef CHALK_API_WINDOW_ARGUMENTS_H
#define CHALK_API_WINDOW_ARGUMENTS_H

#include "api/comm_arguments.h"
#include "rma/window.h"

/* For a rank of the window, or MPI_PROC_NULL. */
static inline int resolve_target(MPI_Win win, int rank, const char *argument,
                                 struct window **window)
{
    TRY(RESOLVE(win, KIND_WIN, window));
    if (UNLIKELY((unsigned)rank >= (unsigned)(*window)->size) && rank != MPI_PROC_NULL)
        return failure(check_member(rank, argument, (*window)->group, "the window", MPI_ERR_RANK));
    return MPI_SUCCESS;
}

#endif
