/* The algorithms that use messages. Each lists its steps in a schedule, and leaves no transfer
 * open. A function named plan_... chooses among them.
 *
 * Where there is a choice of algorithm, every rank must make the same one. So it rests on the
 * team's size and on bytes, never on a count or a datatype, which may differ between ranks.
 *
 * Below, "few" is up to FEW_RANKS ranks and "many" is more, and "large" is LARGE_BLOCK bytes or
 * more for each rank. Where the last column has an entry, a team with an area uses that instead, in
 * all three forms (shared_memory.c, which also has the exceptions).
 *
 *   collective      as messages                                 in a shared area
 *   --------------  ------------------------------------------  ---------------------------------
 *   barrier         an allreduce of nothing                     the same
 *   bcast           binomial tree                               pipelined
 *   gather, scatter linear                                      flat, personalized
 *   allgather       few or large: scattered exchange            flat
 *                   else: linear gather, binomial bcast
 *   alltoall        scattered exchange; in place: pairwise      flat, personalized
 *   reduce          large: Rabenseifner; else binomial tree     few and small: flat
 *                                                               else: combining tree
 *   allreduce       large: Rabenseifner; few: direct exchange   as for reduce
 *                   else: binomial reduce, binomial bcast
 *   reduce_scatter  few or large: direct exchange               as for reduce
 *                   else: binomial reduce, linear scatter
 *   scan, exscan    linear                                      linear, pipelined
 *   neighbourhood   linear
 *
 * "Small" is up to SMALL_REDUCTION bytes in all. On an intercommunicator, broadcasts and reductions
 * pass between the groups through a rank 0, and the rest go straight from rank to rank. Under
 * policies.always_buffer, broadcasts and reductions are linear.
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

/* True if it must wait for every rank, and would not do that by itself. */
bool needs_barrier(const struct collective *collective);

void plan_collective(struct schedule *schedule, const struct collective *collective);

/* In movement.c. */
void plan_bcast(struct schedule *schedule, struct team *team, struct buffer data, int root);
void plan_leader_bcast(struct schedule *schedule, struct team *team, struct buffer data);
void linear_gather(struct schedule *schedule, struct team *team, struct buffer mine,
                   const struct blocks *all, int root);
void linear_scatter(struct schedule *schedule, struct team *team, const struct blocks *all,
                    struct buffer mine, int root);
void plan_allgather(struct schedule *schedule, struct team *team, struct buffer mine,
                    const struct blocks *all);
void scattered_alltoall(struct schedule *schedule, struct team *team, const struct blocks *send,
                        const struct blocks *receive);
void pairwise_alltoall_in_place(struct schedule *schedule, struct team *team,
                                const struct blocks *blocks);
void linear_neighbor_exchange(struct schedule *schedule, const struct collective *collective);

/* In reductions.c. `in` may be `out`. A barrier is an allreduce of nothing. */
void plan_reduce(struct schedule *schedule, struct team *team, struct buffer in, struct buffer out,
                 struct op *op, int root);
void plan_allreduce(struct schedule *schedule, struct team *team, struct buffer in,
                    struct buffer out, struct op *op);
void plan_reduce_scatter(struct schedule *schedule, const struct collective *collective);
void linear_scan(struct schedule *schedule, const struct collective *collective);

#endif
