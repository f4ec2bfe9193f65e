/* Progress in calls that do not wait.
 *
 * A rank may never have to wait: its sends are eager, and it comes last to every collective. The
 * others may still depend on its pending work, so every communicating call ends by advancing that.
 */
#ifndef CHALK_P2P_CATCH_UP_H
#define CHALK_P2P_CATCH_UP_H

#include "src/shm/wait.h"

void catch_up(void);

static inline void catch_up_if_needed(void)
{
    if (UNLIKELY(pending_work || load_acquire32(&self->inbox_wanted)))
        catch_up();
}

#endif
