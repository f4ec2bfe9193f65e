/* One collective operation, as a rank describes it, and the three ways to carry it out.
 *
 * Nothing here checks arguments. Amounts that differ between ranks give MPI_ERR_TRUNCATE or a
 * deadlock, and so do different operations.
 *
 * A reduction combines in one order, whatever its size, form or algorithm: ranks in pairs, then
 * pairs of pairs, and so on; a scan goes from left to right. So equal inputs always give equal
 * bits.
 */
#ifndef CHALK_COLL_COLLECTIVE_H
#define CHALK_COLL_COLLECTIVE_H

#include "src/coll/team.h"
#include "src/p2p/request.h"
#include "src/type/op.h"

enum collective_kind {
    BARRIER,
    BCAST,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLTOALL,
    ALLTOALLV, /* a rank knows only the sizes of its own blocks */
    NEIGHBOR_ALLGATHER,
    NEIGHBOR_ALLTOALL,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    SCAN,
    EXSCAN,
    LEADER_BCAST, /* the library's own; see team.h */
};

static inline bool is_neighborly(enum collective_kind kind)
{
    return kind == NEIGHBOR_ALLGATHER || kind == NEIGHBOR_ALLTOALL;
}

/* A buffer for each peer: listed, or evenly spaced. With a stride of 0, all are `first`. */
struct blocks {
    struct buffer first;
    MPI_Aint stride;
    struct buffer *list;
};

/* Integer arithmetic, since a base may be MPI_BOTTOM. */
static inline char *address_plus(const char *base, MPI_Aint bytes)
{
    return (char *)((uintptr_t)base + (uintptr_t)bytes);
}

static inline struct buffer block_at(const struct blocks *blocks, int index)
{
    if (blocks->list)
        return blocks->list[index];
    struct buffer block = blocks->first;
    block.base = address_plus(block.base, index * blocks->stride);
    return block;
}

static inline size_t block_bytes(const struct blocks *blocks, int index)
{
    return buffer_bytes(blocks->list ? &blocks->list[index] : &blocks->first);
}

static inline struct buffer buffer_slice(const struct buffer *whole, MPI_Count from,
                                         MPI_Count count)
{
    return (struct buffer){address_plus(whole->base, from * whole->type->extent), count,
                           whole->type};
}

/* A side that a rank does not use stays zeroed. A broadcast has only `receive`. In place, both
 * sides describe the same memory, but an all-to-all has only `receive`. REDUCE_SCATTER sends blocks
 * that lie in a row. */
struct collective {
    struct team *team;
    uint8_t kind;
    bool in_place;
    bool internal;  /* the library's own, which never matches the user's */
    bool is_exempt; /* from policies.collectives_synchronize */
    int root;
    struct blocks send, receive;
    union {
        struct op *op;
        const struct neighbors *neighbors;
    };
};

/* How many blocks a side has, if it has one for each peer. */
static inline int send_peers(const struct collective *collective)
{
    const struct team *team = collective->team;
    if (collective->kind == REDUCE_SCATTER && team->local)
        team = team->local;
    return is_neighborly(collective->kind) ? collective->neighbors->destination_count
                                           : team->context.size;
}

static inline int receive_peers(const struct collective *collective)
{
    return is_neighborly(collective->kind) ? collective->neighbors->source_count
                                           : collective->team->context.size;
}

/* Of all the blocks of a side. */
static inline size_t side_bytes(const struct blocks *side, int count)
{
    if (!side->list)
        return side->first.type ? block_bytes(side, 0) * (size_t)count : 0;
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += block_bytes(side, i);
    return bytes;
}

/* All that this rank receives and keeps as it is; see unpack_payload. */
static inline size_t collective_footprint(const struct collective *collective)
{
    const struct blocks *receive = &collective->receive;
    return collective->kind >= REDUCE
               ? 0
               : side_bytes(receive,
                            receive->list || receive->stride ? receive_peers(collective) : 1);
}

/* The description, with its lists, is not needed once these have returned. */
int collective_run(const struct collective *collective);
int collective_request(const struct collective *collective, bool persistent,
                       struct request **request);

static inline bool team_has_root_here(const struct team *team, int root)
{
    return team->local ? root == MPI_ROOT : root == team->context.rank;
}

/* Tells one operation from another that a rank makes by mistake. See ids.h. */
static inline unsigned collective_identity(const struct collective *collective)
{
    return identity_bits(collective->kind, collective->internal, collective->team->local);
}

#endif
