/* A job in which some ranks poll and do nothing else, and all others sleep in MPI. */
#ifndef CHALK_MPIEXEC_REPORT_IDLE_POLLS_H
#define CHALK_MPIEXEC_REPORT_IDLE_POLLS_H

#include <stdbool.h>

/* For each tick. True once that has lasted long enough, and every rank has given its statement. */
bool polls_are_in_vain(void);

#endif
