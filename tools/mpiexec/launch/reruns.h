/* For --scaling and --explore, whose mpiexec forks one of its own for each run. Every run gets the
 * same input, and the signals that are meant for the job. */
#ifndef CHALK_MPIEXEC_LAUNCH_RERUNS_H
#define CHALK_MPIEXEC_LAUNCH_RERUNS_H

#include <signal.h>
#include <stdbool.h>

/* The latest that would have ended mpiexec, or 0. */
extern volatile sig_atomic_t reruns_signal;

/* Without `repeats_typing`, each run reads a terminal afresh. False with errno set. */
bool reruns_prepare(bool repeats_typing);

/* As fork. In the parent, it returns when the run has ended, or has called rerun_is_over. */
pid_t rerun(void);
void rerun_is_over(void);

/* Gives the wait status of a run. Until then, signals go to that run. */
int rerun_collect(pid_t run);

_Noreturn void exit_as(int wait_status);

#endif
