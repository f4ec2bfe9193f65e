/* A rank's answer when mpiexec asks where it is: in a deadlock, at a time-out, or on Ctrl-C. */
#ifndef CHALK_REPORT_STATEMENT_H
#define CHALK_REPORT_STATEMENT_H

#include "src/shm/wait.h"

/* From now on, a rank that waits answers just before it would sleep. Without mpiexec, that is also
 * where it finds its own deadlock. */
void statement_listen(void);

/* The same for a rank that has only polled, for so long. */
void statement_give_from_poll(const struct waiter *poll, uint64_t idle_ns);

/* For a rank that does not wait. The library's lists may be half changed, so this tells less.
 * False if there was no question. */
bool statement_give_from_handler(void);

#endif
