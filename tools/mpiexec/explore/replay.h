/* --record and --replay, and the plan that these and --explore give the ranks. Each function does
 * nothing without its option. */
#ifndef CHALK_MPIEXEC_EXPLORE_REPLAY_H
#define CHALK_MPIEXEC_EXPLORE_REPLAY_H

/* Reads the one file and opens the other. Returns null, or a sentence to free. */
char *replay_prepare(void);

/* Once the job's memory is there, and every program has its count. */
char *plan_create(void);

/* Fails the job if a rank has left its script. */
void replay_tick(void);

/* After every rank has ended, and before the reports: was that the recorded run? */
void replay_conclude(void);

/* Once the status is final. */
void record_write(void);

#endif
