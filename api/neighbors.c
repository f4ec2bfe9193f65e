/* The neighbourhood collectives. */
#include "api/collective_arguments.h"
#include "api_calls.h"

INLINE int exchange_with_neighbors(struct side send, struct side receive, MPI_Comm handle,
                                   MPI_Info info, MPI_Request *request)
{
    struct comm *comm;
    struct neighbors neighbors;
    TRY(RESOLVE(handle, KIND_COMM, &comm));
    TRY(comm_neighbors(comm, &neighbors));
    struct collective OWNS_LISTS collective = {
        &comm->team, send.shape == ONE_BLOCK ? NEIGHBOR_ALLGATHER : NEIGHBOR_ALLTOALL,
        .neighbors = &neighbors};
    TRY(resolve_send_side(&collective, send, neighbors.destination_count));
    TRY(resolve_receive_side(&collective, receive, neighbors.source_count));
    return carry_out(&collective, info, request);
}

int api_neighbor_allgather(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                           void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm,
                           MPI_Info info, MPI_Request *request)
{
    return exchange_with_neighbors(one_block(sendbuf, sendcount, sendtype),
                                   equal_blocks(recvbuf, recvcount, recvtype), comm, info, request);
}

int api_neighbor_allgatherv(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                            void *recvbuf, struct counts recvcounts, struct counts displs,
                            MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                            MPI_Request *request)
{
    return exchange_with_neighbors(one_block(sendbuf, sendcount, sendtype),
                                   varied_blocks(recvbuf, recvcounts, displs, recvtype), comm, info,
                                   request);
}

int api_neighbor_alltoall(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                          void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm comm,
                          MPI_Info info, MPI_Request *request)
{
    return exchange_with_neighbors(equal_blocks(sendbuf, sendcount, sendtype),
                                   equal_blocks(recvbuf, recvcount, recvtype), comm, info, request);
}

int api_neighbor_alltoallv(const void *sendbuf, struct counts sendcounts, struct counts sdispls,
                           MPI_Datatype sendtype, void *recvbuf, struct counts recvcounts,
                           struct counts rdispls, MPI_Datatype recvtype, MPI_Comm comm,
                           MPI_Info info, MPI_Request *request)
{
    return exchange_with_neighbors(varied_blocks(sendbuf, sendcounts, sdispls, sendtype),
                                   varied_blocks(recvbuf, recvcounts, rdispls, recvtype), comm,
                                   info, request);
}

int api_neighbor_alltoallw(const void *sendbuf, struct counts sendcounts, const MPI_Aint sdispls[],
                           const MPI_Datatype sendtypes[], void *recvbuf, struct counts recvcounts,
                           const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm,
                           MPI_Info info, MPI_Request *request)
{
    return exchange_with_neighbors(
        typed_blocks(sendbuf, sendcounts, (struct counts){sdispls, true}, sendtypes),
        typed_blocks(recvbuf, recvcounts, (struct counts){rdispls, true}, recvtypes), comm, info,
        request);
}
