/* mpiexec --scaling: runs the job once for each number of ranks, simulated, and compares the runs.
 *
 * Each run is an mpiexec of its own, a child of the first. The last one prints the results.
 */
#ifndef CHALK_MPIEXEC_SCALING_H
#define CHALK_MPIEXEC_SCALING_H

#include <stdio.h>

/* Without --scaling, none of these does anything. */

/* Returns in each child, with `options` set for its run. The parent exits as the last child has.
 * Else returns a sentence to free. */
char *scaling_fork_runs(void);

/* Before the ranks start, and when they have ended. */
void scaling_begin_run(void);
void scaling_end_run(void);

/* Adds the runs so far to the object of --report. */
void scaling_write_json(FILE *file);

#endif
