/* Carrying a collective out: in a shared area if it can be, and else as messages.
 *
 * An area serves one operation at a time, in the order in which they began, which is the same on
 * all members. Persistent operations may start in any order, so each has an area of its own.
 */
#ifndef CHALK_COLL_OPERATION_H
#define CHALK_COLL_OPERATION_H

#include "src/coll/collective.h"

/* From start to end. */
int operation_run(const struct collective *collective, int tag);

/* One that runs in the background, and copies what it needs of the description. `running` is a
 * count that includes it while it runs. Without one it is persistent, and may run many times. */
struct operation *operation_new(const struct collective *collective, int tag, uint32_t *running);
void operation_free(struct operation *operation);

/* `done` may run before this returns, and may free the operation. */
void operation_start(struct operation *operation, void (*done)(void *argument), void *argument);

/* Of its latest run; before the first, of its making. */
int operation_result(const struct operation *operation);

/* A rank that it cannot go on without, or MPI_UNDEFINED. */
int operation_awaited(const struct operation *operation, const struct context **context);

void area_queue_close(struct area_queue *queue);

#endif
