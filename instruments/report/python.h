/* Reports for a rank that is a Python program. In any other process, these do nothing. */
#ifndef CHALK_REPORT_PYTHON_H
#define CHALK_REPORT_PYTHON_H

#include "instruments/report/python_places.h"

extern bool python_is_running;

/* Finds out whether Python code has made the current call, which starts MPI or comes too early. */
void python_watch(void);

/* For the calls that mpi4py makes at exit: a finding if an uncaught exception has ended the script,
 * or null. `error_class` is not MPI_SUCCESS if that exception stands for an MPI error. */
struct finding *python_uncaught_exception(int *error_class);

/* If the script has ended after a call of sys.exit or exit, mentions that and returns true. */
bool python_mention_exit(struct finding *finding);

/* What Python knows of a thread, by the kernel's number for it. python_hooks.py has the same. */
enum thread_role {
    THREAD_ORDINARY,
    THREAD_DAEMON,
    THREAD_PROGRESS_BAR, /* wakes now and then, and runs none of the program's code */
};

enum thread_role python_thread_role(int thread);

#endif
