/* What reports say about --ignore-in. */
#ifndef CHALK_MPIEXEC_REPORT_LIBRARIES_H
#define CHALK_MPIEXEC_REPORT_LIBRARIES_H

#include "tools/mpiexec/report/report.h"

/* Adds to the advice, if --ignore-in would leave out this finding in a library without sources. */
void advise_on_library(struct report *report, const struct finding *finding);

/* The same for a deadlock, if such a library waits where a plain run might not. */
void advise_on_stuck_library(struct report *report);

/* A line for each name after --ignore-in that fits no library of any rank. */
void tell_of_absent_libraries(const char *speaker, FILE *file);

#endif
