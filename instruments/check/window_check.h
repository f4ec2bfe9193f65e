/* mpiexec --check, for windows: buffers that change too early, conflicts, and stores. */
#ifndef CHALK_CHECK_WINDOW_CHECK_H
#define CHALK_CHECK_WINDOW_CHECK_H

struct footprint;
struct object;

void window_checks_start(void);

/* The program has learnt that a request of this object is complete. It may be any object, or null.
 */
void window_check_request(struct object *owner, const void *request);

/* Ends the job if the current call's buffers overlap those of an access that is not complete. */
void window_buffers_compare(struct footprint *reads, struct footprint *writes);

#endif
