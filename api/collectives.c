/* The collective calls that move data without combining it. */
#include "api/collective_arguments.h"
#include "api_calls.h"

static int check_in_place(const struct team *team, bool at_root, const char *argument)
{
    if (team->local)
        return failure(refuse_in_place(argument, "an intercommunicator does not allow"));
    return at_root ? MPI_SUCCESS : failure(refuse_in_place(argument, "only the root may pass"));
}

/* Gather, and allgather, where every rank is a root. */
INLINE int gather(enum collective_kind kind, struct side send, struct side receive, int root,
                  MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    struct collective OWNS_LISTS collective = {.kind = kind};
    TRY(resolve_team(comm, &collective));
    TRY(resolve_root(root, &collective));
    const struct team *team = collective.team;
    bool at_root = kind == ALLGATHER || team_has_root_here(team, root);
    if (at_root)
        TRY(resolve_receive_side(&collective, receive, team->context.size));

    if (root >= 0 && send.base == MPI_IN_PLACE) {
        TRY(check_in_place(team, at_root, "sendbuf"));
        collective.send.first = block_at(&collective.receive, team->context.rank);
    } else if (root >= 0) {
        TRY(resolve_send_side(&collective, send, 1));
        if (at_root && !team->local)
            TRY(check_distinct(collective.send.first,
                               block_at(&collective.receive, team->context.rank), "sendbuf"));
    }
    return carry_out(&collective, info, request);
}

INLINE int scatter(struct side send, struct side receive, int root, MPI_Comm comm, MPI_Info info,
                   MPI_Request *request)
{
    struct collective OWNS_LISTS collective = {.kind = SCATTER};
    TRY(resolve_team(comm, &collective));
    TRY(resolve_root(root, &collective));
    const struct team *team = collective.team;
    bool at_root = team_has_root_here(team, root);
    if (at_root)
        TRY(resolve_send_side(&collective, send, team->context.size));

    if (root >= 0 && receive.base == MPI_IN_PLACE) {
        TRY(check_in_place(team, at_root, "recvbuf"));
        collective.receive.first = block_at(&collective.send, root);
    } else if (root >= 0) {
        TRY(resolve_receive_side(&collective, receive, 1));
        if (at_root)
            TRY(check_distinct(block_at(&collective.send, root), collective.receive.first,
                               "recvbuf"));
    }
    return carry_out(&collective, info, request);
}

INLINE int alltoall(struct side send, struct side receive, MPI_Comm comm, MPI_Info info,
                    MPI_Request *request)
{
    struct collective OWNS_LISTS collective = {.kind = receive.shape == EQUAL_BLOCKS ? ALLTOALL
                                                                                     : ALLTOALLV,
                                               .in_place = send.base == MPI_IN_PLACE};
    TRY(resolve_team(comm, &collective));
    const struct team *team = collective.team;
    TRY(resolve_receive_side(&collective, receive, team->context.size));
    if (collective.in_place) {
        TRY(check_in_place(team, true, "sendbuf"));
    } else {
        TRY(resolve_send_side(&collective, send, team->context.size));
        TRY(check_distinct(block_at(&collective.send, 0), block_at(&collective.receive, 0),
                           "sendbuf"));
    }
    return carry_out(&collective, info, request);
}

int api_barrier(MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    struct collective collective = {.kind = BARRIER};
    TRY(resolve_team(comm, &collective));
    return carry_out(&collective, info, request);
}

int api_bcast(void *buffer, MPI_Count count, MPI_Datatype datatype, int root, MPI_Comm comm,
              MPI_Info info, MPI_Request *request)
{
    struct collective collective = {.kind = BCAST};
    TRY(resolve_team(comm, &collective));
    TRY(resolve_root(root, &collective));
    if (root != MPI_PROC_NULL)
        TRY(resolve_buffer(buffer, count, datatype, &collective.receive.first));
    return carry_out(&collective, info, request);
}

int api_gather(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
               MPI_Count recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Info info,
               MPI_Request *request)
{
    return gather(GATHER, one_block(sendbuf, sendcount, sendtype),
                  equal_blocks(recvbuf, recvcount, recvtype), root, comm, info, request);
}

int api_gatherv(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                struct counts recvcounts, struct counts displs, MPI_Datatype recvtype, int root,
                MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return gather(GATHER, one_block(sendbuf, sendcount, sendtype),
                  varied_blocks(recvbuf, recvcounts, displs, recvtype), root, comm, info, request);
}

int api_allgather(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                  MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request)
{
    return gather(ALLGATHER, one_block(sendbuf, sendcount, sendtype),
                  equal_blocks(recvbuf, recvcount, recvtype), 0, comm, info, request);
}

int api_allgatherv(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                   struct counts recvcounts, struct counts displs, MPI_Datatype recvtype,
                   MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return gather(ALLGATHER, one_block(sendbuf, sendcount, sendtype),
                  varied_blocks(recvbuf, recvcounts, displs, recvtype), 0, comm, info, request);
}

int api_scatter(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                MPI_Count recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Info info,
                MPI_Request *request)
{
    return scatter(equal_blocks(sendbuf, sendcount, sendtype),
                   one_block(recvbuf, recvcount, recvtype), root, comm, info, request);
}

int api_scatterv(const void *sendbuf, struct counts sendcounts, struct counts displs,
                 MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                 int root, MPI_Comm comm, MPI_Info info, MPI_Request *request)
{
    return scatter(varied_blocks(sendbuf, sendcounts, displs, sendtype),
                   one_block(recvbuf, recvcount, recvtype), root, comm, info, request);
}

int api_alltoall(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, void *recvbuf,
                 MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                 MPI_Request *request)
{
    return alltoall(equal_blocks(sendbuf, sendcount, sendtype),
                    equal_blocks(recvbuf, recvcount, recvtype), comm, info, request);
}

int api_alltoallv(const void *sendbuf, struct counts sendcounts, struct counts sdispls,
                  MPI_Datatype sendtype, void *recvbuf, struct counts recvcounts,
                  struct counts rdispls, MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                  MPI_Request *request)
{
    return alltoall(varied_blocks(sendbuf, sendcounts, sdispls, sendtype),
                    varied_blocks(recvbuf, recvcounts, rdispls, recvtype), comm, info, request);
}

int api_alltoallw(const void *sendbuf, struct counts sendcounts, struct counts sdispls,
                  const MPI_Datatype sendtypes[], void *recvbuf, struct counts recvcounts,
                  struct counts rdispls, const MPI_Datatype recvtypes[], MPI_Comm comm,
                  MPI_Info info, MPI_Request *request)
{
    return alltoall(typed_blocks(sendbuf, sendcounts, sdispls, sendtypes),
                    typed_blocks(recvbuf, recvcounts, rdispls, recvtypes), comm, info, request);
}
