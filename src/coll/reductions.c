/* The collectives that combine data, as messages. collective.h gives the order of combining. */
#include "src/coll/algorithms.h"

#include <stdlib.h>

static struct buffer scratch_like(struct schedule *schedule, struct buffer model)
{
    return schedule_scratch(schedule, model.count, model.type);
}

/* A binomial tree: ranks combine in pairs, then pairs of pairs. A subtree's result is held by the
 * root if the root is in it, and else by its lowest rank. Only the root writes `out`. */
static void binomial_reduce(struct schedule *schedule, const struct context *context,
                            struct buffer in, struct buffer out, struct op *op, int root)
{
    struct buffer partial = in, arrived = {0};
    for (int width = 1; width < context->size; width *= 2) {
        int ours = context->rank & -width, theirs = ours ^ width;
        if (theirs >= context->size)
            continue;
        int peer = (root & -width) == theirs ? root : theirs;
        if (context->rank != root && (peer == root || theirs < ours)) {
            schedule_send(schedule, partial, peer, context);
            schedule_wait(schedule);
            return;
        }
        if (!arrived.type) {
            arrived = scratch_like(schedule, in);
            if (context->rank != root)
                out = scratch_like(schedule, in);
        }
        schedule_receive(schedule, arrived, peer, context);
        schedule_wait(schedule);
        if (ours < theirs)
            schedule_combine(schedule, op, partial.base, arrived.base, out);
        else
            schedule_combine(schedule, op, arrived.base, partial.base, out);
        partial = out;
    }
    schedule_copy(schedule, out, partial);
}

/* Room for each rank's operand, but for this rank's own. The caller frees the list. */
static struct buffer *list_operands(struct schedule *schedule, const struct team *team,
                                    struct buffer mine)
{
    struct buffer *operands = allocate(team->context.size, sizeof *operands);
    for (int peer = 0; peer < team->context.size; peer++)
        operands[peer] = peer == team->context.rank ? mine : scratch_like(schedule, mine);
    return operands;
}

static void combine_operands(struct schedule *schedule, const struct team *team,
                             struct buffer *operands, struct buffer out, struct op *op)
{
    int size = team->context.size;
    const char *mine = operands[team->context.rank].base;
    for (int width = 1; width < size; width *= 2) {
        for (int left = 0; left + width < size; left += 2 * width) {
            struct buffer a = operands[left], b = operands[left + width];
            operands[left] = 2 * width >= size ? out : b.base == mine ? a : b;
            schedule_combine(schedule, op, a.base, b.base, operands[left]);
        }
    }
    schedule_copy(schedule, out, operands[0]);
}

/* A direct exchange: every rank sends block r to rank r, which combines what it gets into `out`. */
static void direct_reduce_scatter(struct schedule *schedule, struct team *team,
                                  const struct blocks *in, struct buffer out, struct op *op)
{
    struct buffer *operands = list_operands(schedule, team, block_at(in, team->context.rank));
    scattered_alltoall(schedule, team, in, &(struct blocks){.list = operands});
    combine_operands(schedule, team, operands, out, op);
    free(operands);
}

/* Linear: only the root waits for anybody. */
static void linear_reduce(struct schedule *schedule, struct team *team, struct buffer in,
                          struct buffer out, struct op *op, int root)
{
    struct buffer *operands = root == team->context.rank ? list_operands(schedule, team, in) : NULL;
    linear_gather(schedule, team, in, &(struct blocks){.list = operands}, root);
    if (operands)
        combine_operands(schedule, team, operands, out, op);
    free(operands);
}

static bool is_worth_splitting(const struct team *team, const struct buffer *data)
{
    return buffer_bytes(data) / team->context.size >= LARGE_BLOCK;
}

/* Nearly equal shares. The caller frees the list. */
static struct blocks split(const struct buffer *whole, int parts)
{
    struct blocks shares = {.list = allocate(parts, sizeof *shares.list)};
    MPI_Count from = 0;
    for (int i = 0; i < parts; from += shares.list[i++].count)
        shares.list[i] = buffer_slice(whole, from, (whole->count - from) / (parts - i));
    return shares;
}

/* Rabenseifner's algorithm: a reduce-scatter, and then a gather. Each rank reduces only a share, so
 * its work does not grow with the team. The reduce-scatter is a direct exchange here, where the
 * original has recursive halving. A root of MPI_ANY_SOURCE gives everyone the result. */
static void rabenseifner_reduce(struct schedule *schedule, struct team *team, struct buffer in,
                                struct buffer out, struct op *op, int root)
{
    int rank = team->context.rank, size = team->context.size;
    bool wanted = root == MPI_ANY_SOURCE || root == rank;
    struct blocks inputs = split(&in, size), results = split(wanted ? &out : &in, size);
    struct buffer mine = wanted ? results.list[rank] : scratch_like(schedule, inputs.list[rank]);
    direct_reduce_scatter(schedule, team, &inputs, mine, op);
    if (root == MPI_ANY_SOURCE)
        plan_allgather(schedule, team, mine, &results);
    else
        linear_gather(schedule, team, mine, &results, root);
    free(inputs.list);
    free(results.list);
}

/* Gives the result on rank 0, in scratch memory. */
static struct buffer reduce_to_first(struct schedule *schedule, struct team *team, struct buffer in,
                                     struct op *op)
{
    struct buffer result = team->context.rank == 0 ? scratch_like(schedule, in) : in;
    plan_reduce(schedule, team, in, result, op, 0);
    return result;
}

void plan_reduce(struct schedule *schedule, struct team *team, struct buffer in, struct buffer out,
                 struct op *op, int root)
{
    if (UNLIKELY(policies.always_buffer) && !team->local) {
        linear_reduce(schedule, team, in, out, op, root);
    } else if (!team->local && is_worth_splitting(team, &in)) {
        rabenseifner_reduce(schedule, team, in, out, op, root);
    } else if (!team->local) {
        binomial_reduce(schedule, &team->context, in, out, op, root);
    } else if (root == MPI_ROOT) {
        schedule_receive(schedule, out, 0, &team->context);
        schedule_wait(schedule);
    } else if (root != MPI_PROC_NULL) {
        struct buffer result = reduce_to_first(schedule, team->local, in, op);
        if (team->context.rank == 0)
            schedule_send(schedule, result, root, &team->context);
        schedule_wait(schedule);
    }
}

/* Each group's rank 0 gets the reduction over the other group. */
static void reduce_across(struct schedule *schedule, struct team *team, struct buffer in,
                          struct buffer out, struct op *op)
{
    struct buffer ours = reduce_to_first(schedule, team->local, in, op);
    if (team->context.rank == 0) {
        schedule_send(schedule, ours, 0, &team->context);
        schedule_receive(schedule, out, 0, &team->context);
        schedule_wait(schedule);
    }
}

void plan_allreduce(struct schedule *schedule, struct team *team, struct buffer in,
                    struct buffer out, struct op *op)
{
    if (team->local) {
        reduce_across(schedule, team, in, out, op);
        plan_bcast(schedule, team->local, out, 0);
    } else if (is_worth_splitting(team, &in)) {
        rabenseifner_reduce(schedule, team, in, out, op, MPI_ANY_SOURCE);
    } else if (team->context.size <= FEW_RANKS) {
        struct blocks whole = same_block(in);
        direct_reduce_scatter(schedule, team, &whole, out, op);
    } else {
        binomial_reduce(schedule, &team->context, in, out, op, 0);
        plan_bcast(schedule, team, out, 0);
    }
}

void plan_reduce_scatter(struct schedule *schedule, const struct collective *collective)
{
    struct team *team = collective->team, *group = team->local ? team->local : team;
    int size = group->context.size;
    struct buffer in = block_at(&collective->send, 0), out = collective->receive.first;
    for (int peer = 1; peer < size; peer++)
        in.count += block_at(&collective->send, peer).count;

    if (!team->local && (size <= FEW_RANKS || is_worth_splitting(team, &in))) {
        /* In place, the result may overlap this rank's own operand without being the same. */
        struct buffer result = collective->in_place ? scratch_like(schedule, out) : out;
        direct_reduce_scatter(schedule, team, &collective->send, result, collective->op);
        schedule_copy(schedule, out, result);
        return;
    }

    struct buffer whole = group->context.rank == 0 ? scratch_like(schedule, in) : in;
    if (team->local)
        reduce_across(schedule, team, in, whole, collective->op);
    else
        binomial_reduce(schedule, &team->context, in, whole, collective->op, 0);
    struct blocks shares = {.list = allocate(size, sizeof *shares.list)};
    MPI_Count from = 0;
    for (int peer = 0; peer < size; from += shares.list[peer++].count)
        shares.list[peer] = buffer_slice(&whole, from, block_at(&collective->send, peer).count);
    linear_scatter(schedule, group, &shares, out, 0);
    free(shares.list);
}

/* A chain: each rank adds its operand to the result of the rank below, and passes that on. */
void linear_scan(struct schedule *schedule, const struct collective *collective)
{
    const struct context *context = &collective->team->context;
    int rank = context->rank;
    struct buffer in = collective->send.first, out = collective->receive.first, result = in;
    bool inclusive = collective->kind == SCAN, is_last = rank == context->size - 1;
    struct buffer below = rank > 0 ? scratch_like(schedule, in) : in;
    if (rank > 0) {
        schedule_receive(schedule, below, rank - 1, context);
        schedule_wait(schedule);
    }
    if (rank > 0 && (inclusive || !is_last)) {
        result = inclusive ? out : scratch_like(schedule, in);
        schedule_combine(schedule, collective->op, below.base, in.base, result);
    }
    if (!is_last)
        schedule_send(schedule, result, rank + 1, context);
    if (inclusive || rank > 0)
        schedule_copy(schedule, out, inclusive ? result : below);
    schedule_wait(schedule);
}
