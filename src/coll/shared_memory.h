/* Blocking collectives through a team's shared area, which is quicker than messages. */
#ifndef CHALK_COLL_SHARED_MEMORY_H
#define CHALK_COLL_SHARED_MEMORY_H

#include "src/coll/collective.h"

/* What shared_memory_run gives if messages should do the job. Every member gets the same answer. */
#define USE_MESSAGES (-1)

/* `tag` is for whatever messages it needs. */
int shared_memory_run(const struct collective *collective, int tag);

#endif
