/* The ranks' threads that are outside MPI. */
#ifndef CHALK_MPIEXEC_REPORT_THREADS_H
#define CHALK_MPIEXEC_REPORT_THREADS_H

#include "tools/mpiexec/report/report.h"

/* Adds a row for each line of the program at which such a thread stands. Asking cuts a sleep short,
 * so for a job that goes on, only those are asked that run or are stuck. */
void add_other_threads(struct report *report, bool job_goes_on);

/* Null unless all threads of some rank are stuck outside MPI, and the other ranks sleep in it. */
struct report *explain_frozen_ranks(void);

#endif
