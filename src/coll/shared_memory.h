/* The algorithms that use a shared area. algorithms.h has the table of which is used when.
 *
 * Each is resumable, which is how one copy serves the blocking, nonblocking and persistent forms.
 * It does all that it can, and returns false where it would have to wait. Called again, it goes on
 * from there. So whatever must outlast a pause is in its `struct area_work`.
 */
#ifndef CHALK_COLL_SHARED_MEMORY_H
#define CHALK_COLL_SHARED_MEMORY_H

#include "src/coll/algorithms.h"
#include "src/coll/area.h"

/* Up to this size, each of a few ranks does the whole of a reduction for itself. */
#define SMALL_REDUCTION 2048

struct area_work {
    const struct collective *collective;
    struct area *area;
    size_t done;         /* of the data, in the rounds that have ended */
    size_t piece, total; /* of a block in each round; of the longest block seen so far */
    bool has_written;    /* in the rounds under way */
    bool is_over;        /* the algorithm has returned true */
    struct mismatch mismatch;

    /* Of the combining tree. */
    bool has_met_stranger; /* a member that is in another operation */
    unsigned uncollected;  /* a bit for each round under way whose result is still to be read */

    /* Null, or the blocks that must follow as messages: one to send for each rank, and then one to
     * receive. Those that need not have no type. */
    struct buffer *left_over;
};

/* True once this member has done its part. */
typedef bool area_algorithm(struct area_work *work);

/* Null if the collective is better off as messages. */
area_algorithm *shared_memory_algorithm(const struct collective *collective);

area_algorithm pipelined_bcast, flat_allgather, flat_personalized; /* shared_movement.c */
area_algorithm flat_barrier, flat_reduce, pipelined_scan;          /* shared_reductions.c */
area_algorithm combining_tree_reduce;                              /* combining.c */

/* Of a predefined datatype. A member gets the items of the result that start at `wanted_from`, as
 * many as `out` holds; if `out` has no type, it does not even wait for them. */
struct reduction {
    struct buffer in, out;
    MPI_Count wanted_from;
};

/* A barrier is a reduction of nothing. */
static inline struct reduction reduction_of(const struct collective *collective)
{
    if (collective->kind == BARRIER)
        return (struct reduction){byte_buffer(NULL, 0), byte_buffer(NULL, 0), 0};
    const struct context *context = &collective->team->context;
    struct reduction reduction = {block_at(&collective->send, 0), collective->receive.first, 0};
    for (int peer = 1; collective->kind == REDUCE_SCATTER && peer < context->size; peer++) {
        if (peer == context->rank)
            reduction.wanted_from = reduction.in.count;
        reduction.in.count += block_at(&collective->send, peer).count;
    }
    return reduction;
}

/* A reduction's payload holds items as memory does, so that operators can work on it. */
static inline void put_items(char *payload, const struct buffer *items)
{
    size_t bytes = buffer_bytes(items);
    if (items->type->dense)
        RUN_ASIDE(bytes, pack_payload(items, 0, bytes, payload));
    else
        buffer_copy(&(struct buffer){payload, items->count, items->type}, items, bytes);
}

static inline void take_items(const struct buffer *items, const char *payload, size_t footprint)
{
    struct buffer source = {(char *)payload, items->count, items->type};
    size_t bytes = buffer_bytes(items);
    RUN_ASIDE(bytes, copy_locally(items, &source, 0, bytes, footprint));
}

/* A piece of a pipeline repays its round from this size on. */
#define SMALLEST_ROUND 4096

/* For a pipeline: in pieces, reading overlaps with writing. */
static inline size_t piece_bytes(size_t total)
{
    return MIN(MAX(ROUND_UP(total / 4, SMALLEST_ROUND), SMALLEST_ROUND), LARGE_CELL);
}

static inline bool amounts_agree(struct area_work *work, struct amounts amounts, int sender,
                                 size_t expected)
{
    size_t sent = amounts.most != expected ? amounts.most : amounts.least;
    return check_amount(&work->mismatch, sender, sent, expected);
}

static inline void finish_rounds(struct area_work *work, int rounds, size_t amount)
{
    work->done += amount;
    work->has_written = false;
    area_end_rounds(work->area, rounds);
}

#endif
