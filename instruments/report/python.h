/* Reports for a rank that is a Python program. In any other process, these do nothing. */
#ifndef CHALK_REPORT_PYTHON_H
#define CHALK_REPORT_PYTHON_H

#include "instruments/report/records.h"

/* As MPI starts: finds out whether Python code is what starts it. */
void python_watch(void);

bool python_is_running(void);

/* For MPI_Finalize, which mpi4py calls even after an uncaught exception. Ends the job then. */
void python_end_if_failed(void);

/* Where each of Python's threads is. Null if that cannot be found out. Not for signal handlers. */
struct python_stacks *python_read_stacks(void);
void python_free_stacks(struct python_stacks *stacks);

/* The same for a progress hook's may_sleep. It lets go of the library's lock. */
struct python_stacks *python_read_stacks_while_waiting(bool others_may_run);

/* Gives a mention of `call` the script's line, and the first mention its callers too. */
void python_locate(const struct python_stacks *stacks, const struct call *call,
                   struct finding *finding, int row);

#endif
