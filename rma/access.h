/* Put, get and the accumulate calls. Each is finished with the origin's buffers when it returns. */
#ifndef CHALK_RMA_ACCESS_H
#define CHALK_RMA_ACCESS_H

#include "rma/errand.h"
#include "rma/window.h"

struct access {
    enum action action;
    int rank;
    MPI_Aint displacement;
    struct buffer target; /* its base is for window_access to fill in */
    struct buffer source; /* what goes to the target; zeroed for a get, and for MPI_NO_OP */
    struct buffer result; /* what comes from it */
    size_t bytes;         /* that move, from the start of each buffer */
    const struct op *op;
    const void *expected; /* for compare-and-swap */
};

/* Checks the epoch and the range, and makes the access. */
int window_access(struct window *window, struct access *access);

/* The same for private memory, by its queue. The target's base is an address in the owner. */
struct queue;
void access_by_queue(struct queue *queue, const struct access *access);

#endif
