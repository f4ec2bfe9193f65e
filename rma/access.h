/* Put, get and the accumulate calls. Each is finished with the origin's buffers when it returns. */
#ifndef CHALK_RMA_ACCESS_H
#define CHALK_RMA_ACCESS_H

#include "rma/active_message.h"
#include "rma/epoch.h"

#include <string.h>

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
    MPI_Request request;  /* that the call is about to return; or null */
};

/* Checks the epoch and the range, and makes the access. */
int window_access(struct window *window, struct access *access);

/* The same in an epoch that admits it, and with no event: for an access that is not the program's
 * own. */
int access_make(struct window *window, struct access *access);

/* The fast path past window_access: where these bytes of the target are, if this process has them
 * mapped and may access them now. Null in every other case, errors included. */
static inline char *window_reach(const struct window *window, int rank, MPI_Aint displacement,
                                 size_t bytes)
{
    if ((unsigned)rank >= (unsigned)window->size || !epoch_is_open(window, rank))
        return NULL;
    const struct window_part *part = part_of(window, rank);
    size_t offset;
    if (!part->memory.block || __builtin_mul_overflow(displacement, part->disp_unit, &offset) ||
        !region_holds(&part->memory, part->memory.address + offset, bytes))
        return NULL;
    return (char *)shared_at(part->memory.block) + part->memory.offset + offset;
}

/* Most small accesses are of one word, which is not worth a call. */
static inline void move_bytes(void *to, const void *from, size_t bytes)
{
    if (bytes == 8)
        memmove(to, from, 8);
    else if (bytes == 4)
        memmove(to, from, 4);
    else
        memmove(to, from, bytes);
}

/* Adds to an integer of up to 8 bytes that window_reach has found, as a fetch-and-op does. */
void access_fetch_and_add(struct window_part *part, char *target, const void *amount, void *result,
                          size_t bytes);

/* In queued_access.c: an access to private memory, by its queue. The target's base is an address in
 * the owner. */
struct queue;
void access_by_queue(struct queue *queue, const struct access *access);

#endif
