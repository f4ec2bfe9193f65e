/* Setting teams up, and the collectives that the library makes for itself. */
#include "src/coll/operation.h"

#include <stdlib.h>

void team_init(struct team *team, const struct context *context)
{
    *team = (struct team){.context = *context};
    team->context.id = context_id_for(context->id, TRAFFIC_COLLECTIVE);
}

void team_init_inter(struct team *team, const struct context *context, int local_size,
                     const int *local_processes)
{
    ASSERT(local_processes[context->rank] == self->index);
    team_init(team, context);
    struct context local = team->context;
    local.size = local_size;
    local.processes = local_processes;
    team->local = allocate(1, sizeof *team->local);
    local.id = context_id_for(context->id, TRAFFIC_LOCAL_COLLECTIVE);
    team->local->context = local;
}

void team_destroy(struct team *team)
{
    area_queue_close(&team->queue);
    if (team->local)
        area_queue_close(&team->local->queue);
    free(team->local);
    team->local = NULL;
}

/* Frees the description's lists. */
static int run(struct collective collective)
{
    collective.internal = true;
    int error = collective_run(&collective);
    free(collective.send.list);
    free(collective.receive.list);
    return error;
}

static struct blocks equal_blocks(const void *data, size_t bytes_each)
{
    return (struct blocks){byte_buffer(data, bytes_each), .stride = (MPI_Aint)bytes_each};
}

static struct blocks sized_blocks(const struct team *team, const char *data, const MPI_Count *sizes)
{
    struct blocks blocks = {.list = allocate(team->context.size, sizeof *blocks.list)};
    for (int peer = 0; peer < team->context.size; peer++) {
        blocks.list[peer] = byte_buffer(data, (size_t)sizes[peer]);
        data = address_plus(data, sizes[peer]);
    }
    return blocks;
}

int team_barrier(struct team *team)
{
    return run((struct collective){team, .kind = BARRIER});
}

int team_bcast(struct team *team, void *data, size_t bytes, int root)
{
    return run(
        (struct collective){team, BCAST, .root = root, .receive.first = byte_buffer(data, bytes)});
}

int team_leader_bcast(struct team *team, void *data, size_t bytes)
{
    return run((struct collective){team, LEADER_BCAST, .receive.first = byte_buffer(data, bytes)});
}

int team_allgather(struct team *team, const void *mine, size_t bytes, void *all)
{
    return run((struct collective){team, ALLGATHER, .send.first = byte_buffer(mine, bytes),
                                   .receive = equal_blocks(all, bytes)});
}

int team_alltoall(struct team *team, const void *send, void *receive, size_t bytes_each)
{
    return run((struct collective){team, ALLTOALL, .send = equal_blocks(send, bytes_each),
                                   .receive = equal_blocks(receive, bytes_each)});
}

int team_alltoallv(struct team *team, const void *send, const MPI_Count *send_sizes, void *receive,
                   const MPI_Count *receive_sizes)
{
    return run((struct collective){team, ALLTOALLV, .send = sized_blocks(team, send, send_sizes),
                                   .receive = sized_blocks(team, receive, receive_sizes)});
}

static int reduce_integers(struct team *team, enum collective_kind kind, int64_t *values, int count,
                           MPI_Op op)
{
    struct buffer data = {(char *)values, count, predefined_type(MPI_INT64_T)};
    return run((struct collective){team, kind, .in_place = true, .send.first = data,
                                   .receive.first = data, .op = predefined_op(op)});
}

int team_allreduce(struct team *team, int64_t *values, int count, MPI_Op op)
{
    return reduce_integers(team, ALLREDUCE, values, count, op);
}

int team_scan(struct team *team, int64_t *values, int count, MPI_Op op)
{
    return reduce_integers(team, SCAN, values, count, op);
}
