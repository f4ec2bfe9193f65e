/* Which collectives use a shared area, and with which algorithm. */
#include "src/coll/shared_memory.h"

/* Up to this size of a block, even two ranks exchange through the area. */
#define SMALL_EXCHANGE 512

/* Between two ranks, a message hands its cell over, which is quicker than retiring and reclaiming
 * it. The rooted kinds do not choose by size: a wrong count must not send the two ranks different
 * ways. */
static bool is_just_a_message(const struct collective *collective)
{
    if (collective->team->context.size != 2 || collective->internal)
        return false;
    return (collective->kind != ALLGATHER && collective->kind != ALLTOALL) ||
           MAX(block_bytes(&collective->receive, 0), block_bytes(&collective->receive, 1)) >
               SMALL_EXCHANGE;
}

static area_algorithm *movement_algorithm(const struct collective *collective)
{
    if (is_just_a_message(collective))
        return NULL;
    if (collective->kind == BCAST || collective->kind == LEADER_BCAST)
        return pipelined_bcast;
    if (collective->kind == ALLGATHER)
        return flat_allgather;
    /* In place, no block may be left over: it would be overwritten before it is sent. */
    return collective->kind == ALLTOALLV && collective->in_place ? NULL : flat_personalized;
}

static area_algorithm *reduction_algorithm(const struct collective *collective)
{
    struct buffer in = reduction_of(collective).in;
    /* Only then do all ranks lay their items out alike. */
    if (!in.type->predefined)
        return NULL;
    if (collective->kind == SCAN || collective->kind == EXSCAN)
        return pipelined_scan;
    return collective->team->context.size <= FEW_RANKS &&
                   in.count * in.type->extent <= SMALL_REDUCTION
               ? flat_reduce
               : combining_tree_reduce;
}

area_algorithm *shared_memory_algorithm(const struct collective *collective)
{
    if (collective->team->local || collective->team->context.size == 1 ||
        UNLIKELY(policies.collectives_as_messages || needs_barrier(collective)))
        return NULL;
    switch (collective->kind) {
    case NEIGHBOR_ALLGATHER:
    case NEIGHBOR_ALLTOALL:
        return NULL;
    case BARRIER:
        return collective->team->context.size <= FEW_RANKS ? flat_barrier : combining_tree_reduce;
    case REDUCE:
    case ALLREDUCE:
    case REDUCE_SCATTER:
    case SCAN:
    case EXSCAN:
        return reduction_algorithm(collective);
    default:
        return movement_algorithm(collective);
    }
}
