/* The collectives that only move data, as messages. */
#include "src/coll/algorithms.h"

#include <stdlib.h>

/* A binomial tree: counting from the root, a rank's parent is the rank without its lowest bit. */
static void binomial_bcast(struct schedule *schedule, const struct context *context,
                           struct buffer data, int root)
{
    int size = context->size, place = (context->rank - root + size) % size, bit = 1;
    while (bit < size && !(place & bit))
        bit *= 2;
    if (place) {
        schedule_receive(schedule, data, (place - bit + root) % size, context);
        schedule_wait(schedule);
    }
    for (bit /= 2; bit; bit /= 2)
        if (place + bit < size)
            schedule_send(schedule, data, (place + bit + root) % size, context);
    schedule_wait(schedule);
}

void plan_bcast(struct schedule *schedule, struct team *team, struct buffer data, int root)
{
    if (UNLIKELY(policies.always_buffer) && !team->local) {
        struct blocks whole = same_block(data);
        linear_scatter(schedule, team, &whole, data, root);
    } else if (!team->local) {
        binomial_bcast(schedule, &team->context, data, root);
    } else if (root == MPI_ROOT) {
        schedule_send(schedule, data, 0, &team->context);
        schedule_wait(schedule);
    } else if (root != MPI_PROC_NULL) {
        if (team->context.rank == 0)
            schedule_receive(schedule, data, root, &team->context);
        schedule_wait(schedule);
        binomial_bcast(schedule, &team->local->context, data, 0);
    }
}

void plan_leader_bcast(struct schedule *schedule, struct team *team, struct buffer data)
{
    if (team->local && team->context.rank == 0) {
        if (team_is_led_here(team))
            schedule_send(schedule, data, 0, &team->context);
        else
            schedule_receive(schedule, data, 0, &team->context);
        schedule_wait(schedule);
    }
    binomial_bcast(schedule, team->local ? &team->local->context : &team->context, data, 0);
}

/* Linear: the root talks to each rank in turn. Every byte has to pass the root anyway, so a tree
 * would only add copies. */
void linear_gather(struct schedule *schedule, struct team *team, struct buffer mine,
                   const struct blocks *all, int root)
{
    if (team_has_root_here(team, root)) {
        for (int peer = 0; peer < team->context.size; peer++)
            if (peer != root)
                schedule_receive(schedule, block_at(all, peer), peer, &team->context);
        if (!team->local)
            schedule_copy(schedule, block_at(all, root), mine);
    } else {
        schedule_send(schedule, mine, root, &team->context);
    }
    schedule_wait(schedule);
}

void linear_scatter(struct schedule *schedule, struct team *team, const struct blocks *all,
                    struct buffer mine, int root)
{
    if (team_has_root_here(team, root)) {
        for (int peer = 0; peer < team->context.size; peer++)
            if (peer != root)
                schedule_send(schedule, block_at(all, peer), peer, &team->context);
        if (!team->local)
            schedule_copy(schedule, mine, block_at(all, root));
    } else {
        schedule_receive(schedule, mine, root, &team->context);
    }
    schedule_wait(schedule);
}

/* A scattered exchange: many sends and receives are under way at once. In turn t, everyone sends to
 * the rank t above, so no rank is everyone's target at the same time. */
void scattered_alltoall(struct schedule *schedule, struct team *team, const struct blocks *send,
                        const struct blocks *receive)
{
    const struct context *context = &team->context;
    int rank = context->rank;
    int turns = MAX(context->size, team->local ? team->local->context.size : 0);
    for (int turn = team->local ? 0 : 1; turn < turns; turn++) {
        int dest = (rank + turn) % turns, source = (rank - turn + turns) % turns;
        if (dest < context->size)
            schedule_send(schedule, block_at(send, dest), dest, context);
        if (source < context->size)
            schedule_receive(schedule, block_at(receive, source), source, context);
        if ((turn + 1) % PEERS_PER_ROUND == 0)
            schedule_wait(schedule);
    }
    if (!team->local)
        schedule_copy(schedule, block_at(receive, rank), block_at(send, rank));
    schedule_wait(schedule);
}

/* A pairwise exchange: in turn t, the ranks that add up to t swap blocks. So only one block at a
 * time needs a copy. */
void pairwise_alltoall_in_place(struct schedule *schedule, struct team *team,
                                const struct blocks *blocks)
{
    const struct context *context = &team->context;
    size_t largest = 0;
    for (int peer = 0; peer < context->size; peer++)
        if (peer != context->rank)
            largest = MAX(largest, block_bytes(blocks, peer));
    struct buffer saved = schedule_scratch(schedule, (MPI_Count)largest, predefined_type(MPI_BYTE));

    for (int turn = 0; turn < context->size; turn++) {
        int peer = (turn - context->rank + context->size) % context->size;
        if (peer == context->rank)
            continue;
        saved.count = (MPI_Count)block_bytes(blocks, peer);
        schedule_copy(schedule, saved, block_at(blocks, peer));
        schedule_send(schedule, saved, peer, context);
        schedule_receive(schedule, block_at(blocks, peer), peer, context);
        schedule_wait(schedule);
    }
}

/* A scattered exchange takes p * p messages for p ranks. So if there are many, small blocks are
 * gathered at rank 0, which broadcasts them packed: that takes 2p. */
void plan_allgather(struct schedule *schedule, struct team *team, struct buffer mine,
                    const struct blocks *all)
{
    int size = team->context.size;
    size_t total = 0;
    for (int peer = 0; peer < size; peer++)
        total += block_bytes(all, peer);
    if (team->local || size <= FEW_RANKS || total / size >= LARGE_BLOCK) {
        struct blocks send = same_block(mine);
        scattered_alltoall(schedule, team, &send, all);
        return;
    }

    struct buffer packed = schedule_scratch(schedule, (MPI_Count)total, predefined_type(MPI_BYTE));
    struct blocks parts = {.list = allocate(size, sizeof *parts.list)};
    MPI_Count from = 0;
    for (int peer = 0; peer < size; from += parts.list[peer++].count)
        parts.list[peer] = buffer_slice(&packed, from, (MPI_Count)block_bytes(all, peer));
    linear_gather(schedule, team, mine, &parts, 0);
    binomial_bcast(schedule, &team->context, packed, 0);
    for (int peer = 0; peer < size; peer++)
        schedule_copy(schedule, block_at(all, peer), parts.list[peer]);
    free(parts.list);
}

/* Linear: a message for each neighbour, all at once.
 *
 * Messages between two ranks match in order. In a periodic dimension of size 1 or 2, one rank is
 * both neighbours, and what it sends downward arrives from above: hence the swapped receives. */
void linear_neighbor_exchange(struct schedule *schedule, const struct collective *collective)
{
    const struct neighbors *neighbors = collective->neighbors;
    const struct context *context = &collective->team->context;
    for (int i = 0; i < neighbors->destination_count; i++)
        schedule_send(schedule, block_at(&collective->send, i), neighbors->destinations[i],
                      context);
    for (int i = 0; i < neighbors->source_count; i++) {
        int from = neighbors->cartesian ? i ^ 1 : i;
        schedule_receive(schedule, block_at(&collective->receive, from), neighbors->sources[from],
                         context);
    }
    schedule_wait(schedule);
}
