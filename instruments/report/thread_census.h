/* What /proc says of whether a process's threads are stuck; see stuck_threads.h. mpiexec shares it.
 * A process is given by its folder's name: "self", or its id. */
#ifndef CHALK_REPORT_THREAD_CENSUS_H
#define CHALK_REPORT_THREAD_CENSUS_H

#include "src/base/support.h"

/* /proc shows one thread at a time. A thread with equal counts of switches in the first and the
 * third pass, which the second found blocked, slept from the first pass to the second. So all slept
 * at the moment between those passes. tests/models/threads.pml checks this argument. */
#define CENSUS_PASSES 3

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))

struct census {
    uint64_t switches; /* each thread's count only grows, so equal sums mean equal counts */
    int timed;         /* threads that would be stuck but for a time-out */
    int open;          /* threads that wait for something outside the process */
};

/* The whole file, to free; or null. */
char *read_about_thread(const char *process, int thread, const char *file);

/* The number after a label such as "\nSigBlk:", in the text of a file "status", or in null. */
bool read_field(const char *status, const char *label, int base, uint64_t *value);

/* 0 if that is not known. */
int count_threads(const char *process);

/* False unless the thread sleeps or is of no concern. `is_internal` may be null. */
bool census_add(struct census *census, const char *process, int thread,
                bool (*is_internal)(const char *name));

/* A handler may post a semaphore, or interrupt a wait for one. Those of `quiet` do not count. */
bool handler_may_run(const char *process, bool may_have_child, uint64_t quiet);

#endif
