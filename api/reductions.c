/* The collective calls that combine data. */
#include "api/collective_arguments.h"
#include "api/comm_arguments.h"
#include "api_calls.h"

static inline int resolve_op(MPI_Op op, const struct type *type, struct collective *collective)
{
    TRY(RESOLVE(op, KIND_OP, &collective->op));
    return op_check(collective->op, type);
}

/* For a rank that both gives data and gets a result. */
static inline int resolve_operands(const void *sendbuf, MPI_Count sendcount, void *recvbuf,
                                   MPI_Count recvcount, MPI_Datatype datatype,
                                   struct collective *collective)
{
    struct buffer *in = &collective->send.first, *out = &collective->receive.first;
    collective->in_place = sendbuf == MPI_IN_PLACE;
    if (collective->in_place && collective->team->local)
        return failure(refuse_in_place("sendbuf", "an intercommunicator does not allow"));
    TRY(resolve_buffer(collective->in_place ? recvbuf : sendbuf, sendcount, datatype, in));
    TRY(resolve_buffer(recvbuf, recvcount, datatype, out));
    return collective->in_place ? MPI_SUCCESS : check_distinct(*in, *out, "sendbuf");
}

INLINE int scan(enum collective_kind kind, const void *sendbuf, void *recvbuf, MPI_Count count,
                MPI_Datatype datatype, MPI_Op op, MPI_Comm handle, MPI_Info info,
                MPI_Request *request)
{
    struct comm *comm;
    TRY(resolve_intracomm(handle, "comm", &comm));
    struct collective collective = {&comm->team, .kind = kind};
    /* Rank 0 gets nothing from MPI_Exscan, so it needs no room. */
    bool gets_result = kind == SCAN || comm->context.rank > 0 || recvbuf;
    TRY(resolve_operands(sendbuf, count, recvbuf, gets_result ? count : 0, datatype, &collective));
    TRY(resolve_op(op, collective.send.first.type, &collective));
    return carry_out(&collective, info, request);
}

/* `shares` has recvbuf, and how many items go to each rank. */
INLINE int reduce_scatter(const void *sendbuf, struct side shares, MPI_Op op, MPI_Comm comm,
                          MPI_Info info, MPI_Request *request)
{
    struct collective OWNS_LISTS collective = {.kind = REDUCE_SCATTER};
    TRY(resolve_team(comm, &collective));
    const struct team *team = collective.team;
    const struct context *group = team->local ? &team->local->context : &team->context;
    bool varied = shares.shape == VARIED_BLOCKS;
    TRY(varied ? check_counts(shares.counts, group->size, "recvcounts")
               : check_count(shares.count, "recvcount"));
    MPI_Count total = 0;
    for (int i = 0; i < group->size; i++)
        if (__builtin_add_overflow(total, varied ? count_at(shares.counts, i) : shares.count,
                                   &total))
            return fail(MPI_ERR_COUNT, "the counts of all ranks add up to more than 64 bits hold");
    TRY(resolve_operands(sendbuf, total, (void *)shares.base,
                         varied ? count_at(shares.counts, group->rank) : shares.count, shares.type,
                         &collective));
    struct buffer whole = collective.send.first;
    TRY(resolve_op(op, whole.type, &collective));

    if (varied) {
        struct buffer *list = collective.send.list = allocate(group->size, sizeof *list);
        MPI_Count from = 0;
        for (int i = 0; i < group->size; from += list[i++].count)
            list[i] = buffer_slice(&whole, from, count_at(shares.counts, i));
    } else {
        collective.send.first.count = shares.count;
        collective.send.stride = shares.count * whole.type->extent;
    }
    return carry_out(&collective, info, request);
}

int api_reduce(const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
               MPI_Op op, int root, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    struct collective collective = {.kind = REDUCE};
    TRY(resolve_team(comm, &collective));
    TRY(resolve_root(root, &collective));
    if (root == MPI_PROC_NULL)
        return carry_out(&collective, info, request);

    struct buffer *data = root == MPI_ROOT ? &collective.receive.first : &collective.send.first;
    if (root == MPI_ROOT)
        TRY(resolve_buffer(recvbuf, count, datatype, data));
    else if (team_has_root_here(collective.team, root))
        TRY(resolve_operands(sendbuf, count, recvbuf, count, datatype, &collective));
    else if (sendbuf == MPI_IN_PLACE && count > 0)
        return refuse_in_place("sendbuf", "only the root may pass");
    else
        TRY(resolve_buffer(sendbuf, count, datatype, data));
    TRY(resolve_op(op, data->type, &collective));
    return carry_out(&collective, info, request);
}

int api_allreduce(const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
                  MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    struct collective collective = {.kind = ALLREDUCE};
    TRY(resolve_team(comm, &collective));
    TRY(resolve_operands(sendbuf, count, recvbuf, count, datatype, &collective));
    TRY(resolve_op(op, collective.send.first.type, &collective));
    return carry_out(&collective, info, request);
}

int api_reduce_scatter_block(const void *sendbuf, void *recvbuf, MPI_Count recvcount,
                             MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info,
                             MPI_Request *request)
{
    return reduce_scatter(sendbuf, equal_blocks(recvbuf, recvcount, datatype), op, comm, info,
                          request);
}

int api_reduce_scatter(const void *sendbuf, void *recvbuf, struct counts recvcounts,
                       MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info,
                       MPI_Request *request)
{
    return reduce_scatter(sendbuf, varied_blocks(recvbuf, recvcounts, (struct counts){0}, datatype),
                          op, comm, info, request);
}

int api_scan(const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype, MPI_Op op,
             MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return scan(SCAN, sendbuf, recvbuf, count, datatype, op, comm, info, request);
}

int api_exscan(const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
               MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return scan(EXSCAN, sendbuf, recvbuf, count, datatype, op, comm, info, request);
}
