/* mpi4py's names for MPI's calls and constants. */
#ifndef CHALK_MPIEXEC_REPORT_PYTHON_WORDS_H
#define CHALK_MPIEXEC_REPORT_PYTHON_WORDS_H

#include "tools/mpiexec/report/report.h"

/* If the report has a place in Python: its advice gets mpi4py's names, and its calls lose the "_c"
 * that the script never wrote. */
void reword_for_python(struct report *report);

#endif
