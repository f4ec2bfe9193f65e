/* Says why a job went wrong: deadlock, the ranks' own findings, and where they were at the end. */
#ifndef CHALK_MPIEXEC_REPORT_DIAGNOSIS_H
#define CHALK_MPIEXEC_REPORT_DIAGNOSIS_H

#include "instruments/report/records.h"

#include <stdbool.h>
#include <stdio.h>

/* Before any rank starts. Returns null, or a sentence to free. */
char *diagnosis_prepare(void);

bool all_ranks_sleep(void);

/* A few times a second. Fails the job if it is deadlocked. */
void diagnosis_look_for_deadlock(void);

/* Fails the job with a report of where every rank is. Takes the headline. Returns whether this is
 * the first cause. */
bool diagnosis_interrupt(int status, const char *kind, char *headline);

/* Whether a process that has ended has left a report of why. If so, diagnosis_status gives the
 * status that the job's first finding asks for. */
bool diagnosis_has_last_words(int process);
int diagnosis_status(void);

/* That report, unless the process made it only in answer to mpiexec's signals; or null. */
const struct finding *diagnosis_own_failure(int process);

/* The ranks are about to be signalled, so whatever they find from now on is no cause. */
void diagnosis_close(void);

/* After every rank has ended: adds the reports to the closing words, and settles the status. */
void diagnosis_conclude(void);

/* For --report, once the status is final. `write_more` may add keys to the JSON object. */
void diagnosis_write_file(void (*write_more)(FILE *file));

/* `mpiexec --explain FILE`, which a program that runs without mpiexec starts to print its report.
 * FILE is the number of its memory file. */
int diagnosis_explain_alone(const char *file);

#endif
