/* mpiexec's event loop. */
#ifndef CHALK_MPIEXEC_WATCH_H
#define CHALK_MPIEXEC_WATCH_H

/* Holds back the signals that the loop takes. Before any thread or rank starts. */
void watch_prepare(void);

/* Returns when every rank has ended. `ending` then says why. */
void watch_job(void);

/* Lets signals act on mpiexec again, since writing the last output may block. */
void watch_finish(void);

/* Fails the job if a rank could not join it. */
void watch_refusal(void);

/* Fails the job if output has been lost. */
void watch_output(void);

#endif
