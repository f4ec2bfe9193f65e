/* Asking the ranks where they are, and showing their answers. */
#ifndef CHALK_MPIEXEC_REPORT_WHEREABOUTS_H
#define CHALK_MPIEXEC_REPORT_WHEREABOUTS_H

#include "tools/mpiexec/report/report.h"

/* A rank that waits in MPI will answer, and go back to sleep. */
void question(int process);

/* True once no question is open. */
bool await_answers(int milliseconds);

/* Null if the process has ended, or has yet to answer. */
struct statement *statement_of(int process);

/* Questions every rank, and waits a moment. True if all have answered. */
bool question_waiters(void);

/* Gets an answer from the ranks that are busy too, for a job that is about to be ended. */
void question_everyone(void);

/* Adds every rank's rows. Ranks that are alike share them. */
void add_whereabouts(struct report *report);

/* Makes the call that the process is in, if any, the report's subject. */
void point_at(struct report *report, int process);

#endif
