/* mpiexec --check, for windows: buffers that change too early, conflicts, and stores. */
#ifndef CHALK_CHECK_WINDOW_CHECK_H
#define CHALK_CHECK_WINDOW_CHECK_H

struct footprint;

void window_checks_start(void);

/* Ends the job if the current call's buffers overlap those of an access that is not complete. */
void window_buffers_compare(struct footprint *reads, struct footprint *writes);

#endif
