/* Explaining a deadlock. */
#ifndef CHALK_MPIEXEC_REPORT_DEADLOCK_H
#define CHALK_MPIEXEC_REPORT_DEADLOCK_H

#include "tools/mpiexec/report/report.h"

/* Every rank that runs must have given its statement. */
struct report *deadlock_explain(const char *kind);

#endif
