/* --explore: runs the job once for each order, each time in an mpiexec of its own. Without the
 * option, these do nothing. */
#ifndef CHALK_MPIEXEC_EXPLORE_EXPLORE_H
#define CHALK_MPIEXEC_EXPLORE_EXPLORE_H

#include <stdio.h>

/* Returns null in each run. The parent returns only with a sentence to free, and else exits as the
 * run that is shown does. */
char *explore_fork_runs(void);

/* After plan_create. */
void explore_begin_run(void);

/* Fails a run in which ranks only spin on windows. */
void explore_tick(void);

/* When the run has its reports and all its output. Returns only in the run that is to be shown,
 * once the search is over and that output has been passed on. */
void explore_end_run(void);

/* A key for --report, with the comma before it. */
void explore_write_json(FILE *file);

#endif
