/* From a description to its algorithm of messages. */
#include "src/coll/algorithms.h"

bool needs_barrier(const struct collective *collective)
{
    return policies.collectives_synchronize && !collective->is_exempt &&
           collective->kind != BARRIER &&
           (collective->kind != ALLREDUCE || collective->team->local ||
            !buffer_bytes(&collective->send.first));
}

void plan_collective(struct schedule *schedule, const struct collective *collective)
{
    struct team *team = collective->team;
    const struct blocks *send = &collective->send, *receive = &collective->receive;
    schedule->footprint = collective_footprint(collective);
    if (UNLIKELY(needs_barrier(collective))) {
        plan_allreduce(schedule, team, byte_buffer(NULL, 0), byte_buffer(NULL, 0), NULL);
        schedule_wait(schedule);
    }
    switch ((enum collective_kind)collective->kind) {
    case BARRIER:
        plan_allreduce(schedule, team, byte_buffer(NULL, 0), byte_buffer(NULL, 0), NULL);
        break;
    case BCAST:
        plan_bcast(schedule, team, receive->first, collective->root);
        break;
    case LEADER_BCAST:
        plan_leader_bcast(schedule, team, receive->first);
        break;
    case GATHER:
        linear_gather(schedule, team, send->first, receive, collective->root);
        break;
    case SCATTER:
        linear_scatter(schedule, team, send, receive->first, collective->root);
        break;
    case ALLGATHER:
        plan_allgather(schedule, team, send->first, receive);
        break;
    case ALLTOALL:
    case ALLTOALLV:
        if (collective->in_place)
            pairwise_alltoall_in_place(schedule, team, receive);
        else
            scattered_alltoall(schedule, team, send, receive);
        break;
    case NEIGHBOR_ALLGATHER:
    case NEIGHBOR_ALLTOALL:
        linear_neighbor_exchange(schedule, collective);
        break;
    case REDUCE:
        plan_reduce(schedule, team, send->first, receive->first, collective->op, collective->root);
        break;
    case ALLREDUCE:
        plan_allreduce(schedule, team, send->first, receive->first, collective->op);
        break;
    case REDUCE_SCATTER:
        plan_reduce_scatter(schedule, collective);
        break;
    case SCAN:
    case EXSCAN:
        linear_scan(schedule, collective);
        break;
    }
}
