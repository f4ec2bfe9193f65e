/* The life of the instruments. They set up the seam (src/base/seam.h) when they start, and from
 * then on the engine calls them. */
#ifndef CHALK_INSTRUMENTS_INSTRUMENTS_H
#define CHALK_INSTRUMENTS_INSTRUMENTS_H

#include "src/base/support.h"

/* Once, when the engine is running. */
void instruments_start(void);

/* At each MPI_Init and MPI_Session_init, with the highest level of threads so far. */
void instruments_open(bool is_first_user, int thread_level);

/* In MPI_Finalize: before the ranks meet, and afterwards if no session is left. Contexts from this
 * id on belong to later sessions. */
void instruments_finalize(void);
void instruments_see_leftovers(uint64_t first_kept_id);

/* When the last user has gone. */
void instruments_close(void);

#endif
