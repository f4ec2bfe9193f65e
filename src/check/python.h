/* Reports for a rank that is a Python program. In any other process, these do nothing. */
#ifndef CHALK_CHECK_PYTHON_H
#define CHALK_CHECK_PYTHON_H

#include "src/shm/report.h"

/* As MPI starts: finds out whether Python code is what starts it. */
void python_watch(void);

/* For MPI_Finalize, which mpi4py calls even after an uncaught exception. Ends the job then. */
void python_end_if_failed(void);

/* True if this is Python's only thread. Those of libraries such as OpenBLAS do not call MPI. */
bool python_is_alone(void);

/* Replaces the finding's first place and its callers by Python's. Not for signal handlers. */
void python_locate(struct finding *finding);

#endif
