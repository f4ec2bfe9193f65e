/* Opening and closing epochs. Every misuse is MPI_ERR_RMA_SYNC, and changes nothing.
 *
 * An access is finished with the origin's buffers when its call returns. All that can be left is
 * an active message in the target's queue: an origin waits for those at a flush or an unlock, and a
 * target serves them at a fence or a wait.
 */
#ifndef CHALK_RMA_EPOCH_H
#define CHALK_RMA_EPOCH_H

#include "rma/window.h"

int epoch_fence(struct window *window, int assertions);

/* Fail with MPI_ERR_GROUP if the group has a member that the window has not. */
int epoch_post(struct window *window, struct group *origins);
int epoch_start(struct window *window, struct group *targets);

int epoch_complete(struct window *window);

/* MPI_Win_wait if `over` is null, and otherwise MPI_Win_test. */
int epoch_wait(struct window *window, int *over);

/* `target` may be EVERY_TARGET in these three. */
int epoch_lock(struct window *window, int target, enum access_state mode);
int epoch_unlock(struct window *window, int target);
int epoch_flush(struct window *window, int target, bool at_target_too);

void epoch_sync(void);

/* For MPI_Win_free. */
int epoch_check_all_closed(const struct window *window);

int epoch_admit_slowly(struct window *window, int target);

static inline bool epoch_is_open(const struct window *window, int target)
{
    return access_state(window, target) >= ACCESS_POSTED || window->unfenced;
}

/* Succeeds once an access to the target may go ahead. May wait for the target's post. */
static inline int epoch_admit(struct window *window, int target)
{
    return epoch_is_open(window, target) ? MPI_SUCCESS : epoch_admit_slowly(window, target);
}

#endif
