/* The share of messages in the progress engine, from the start of MPI to its end. */
#ifndef CHALK_P2P_PROGRESS_H
#define CHALK_P2P_PROGRESS_H

#include "src/shm/wait.h"

/* Starts reading the inbox. Needs job_join and types_init. */
void p2p_init(void);

/* Waits until all that this process has queued for others has left it. */
void p2p_flush(void);

void catch_up(void);

/* A rank may never have to wait: its sends are eager, and it comes last to every collective. The
 * others may still depend on its pending work, so every communicating call ends with this. */
static inline void catch_up_if_needed(void)
{
    if (UNLIKELY(pending_work || load_acquire32(&self->inbox_wanted)))
        catch_up();
}

#endif
