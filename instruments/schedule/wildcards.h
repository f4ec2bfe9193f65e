/* Where MPI has a choice, --seed makes it at random, and --check makes the unlucky one. */
#ifndef CHALK_SCHEDULE_WILDCARDS_H
#define CHALK_SCHEDULE_WILDCARDS_H

#include "mpi.h"

/* Once, if either is set. */
void wildcards_start(void);

/* Under --seed: the index of one of the requests that are complete, or 0. */
int wildcards_pick_request(int count, const MPI_Request handles[]);

#endif
