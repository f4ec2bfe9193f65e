/* The algorithms that use messages. Each lists its steps in a schedule, and leaves no transfer
 * open.
 *
 * Where there is a choice of algorithm, every rank must make the same one. So it rests on the
 * team's size and on bytes, never on a count or a datatype, which may differ between ranks.
 */
#ifndef CHALK_COLL_ALGORITHMS_H
#define CHALK_COLL_ALGORITHMS_H

#include "src/coll/schedule.h"

/* Up to this many ranks, everyone may as well talk to everyone else. */
#define FEW_RANKS 4

/* From this size on, a message's cost is in its bytes, so more messages do no harm. */
#define LARGE_BLOCK 8192

/* An all-to-all talks to so many peers in a round, which bounds the messages under way. */
#define PEERS_PER_ROUND 64

static inline struct blocks same_block(struct buffer buffer)
{
    return (struct blocks){.first = buffer};
}

/* In movement.c. */
void plan_bcast(struct schedule *schedule, struct team *team, struct buffer data, int root);
void plan_announce(struct schedule *schedule, struct team *team, struct buffer data);
void plan_gather(struct schedule *schedule, struct team *team, struct buffer mine,
                 const struct blocks *all, int root);
void plan_scatter(struct schedule *schedule, struct team *team, const struct blocks *all,
                  struct buffer mine, int root);
void plan_allgather(struct schedule *schedule, struct team *team, struct buffer mine,
                    const struct blocks *all);
void plan_alltoall(struct schedule *schedule, struct team *team, const struct blocks *send,
                   const struct blocks *receive);
void plan_alltoall_in_place(struct schedule *schedule, struct team *team,
                            const struct blocks *blocks);
void plan_neighbor_exchange(struct schedule *schedule, const struct collective *collective);

/* In reductions.c. `in` may be `out`. A barrier is an allreduce of nothing. */
void plan_reduce(struct schedule *schedule, struct team *team, struct buffer in, struct buffer out,
                 struct op *op, int root);
void plan_allreduce(struct schedule *schedule, struct team *team, struct buffer in,
                    struct buffer out, struct op *op);
void plan_reduce_scatter(struct schedule *schedule, const struct collective *collective);
void plan_scan(struct schedule *schedule, const struct collective *collective);

#endif
