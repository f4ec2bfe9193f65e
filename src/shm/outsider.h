/* Processes that run as a rank but cannot join the job, so that each would be rank 0 of 1.
 *
 * They leave the cause in job->refusal, where mpiexec finds it even if a script hides their status.
 * Two kinds of process may be alone: the one rank of a job, and whatever another launcher or a rank
 * that has joined starts, which is a job of its own.
 */
#ifndef CHALK_SHM_OUTSIDER_H
#define CHALK_SHM_OUTSIDER_H

#include <stdbool.h>
#include <sys/types.h>

/* For a process that is in no job yet: whether the nearest launcher above it is Chalk's. */
bool is_under_own_launcher(void);

/* These two return true if they have refused the process, which should then exit. */

/* For a process that is about to start MPI without JOB_VARIABLE. */
bool refuse_lost_environment(void);

/* For this process or its parent; in mpiexec, for any. `path` is another MPI's library. */
bool refuse_foreign_library(pid_t pid, const char *path);

#endif
