/* A job in which some ranks poll and do nothing else, and all others sleep in MPI. */
#ifndef CHALK_MPIEXEC_REPORT_IDLE_POLLS_H
#define CHALK_MPIEXEC_REPORT_IDLE_POLLS_H

#include <stdbool.h>
#include <stdint.h>

/* A search cannot go on past such a job, and its replay ends alike. */
#define VAIN_POLLS_END_NS UINT64_C(8000000000)
bool vain_polls_end_job(void);

/* For each tick. True once that has lasted so long, and every rank has given its statement. */
bool polls_are_in_vain(uint64_t patience_ns);

#endif
