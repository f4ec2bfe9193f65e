/* A send and a receive in one call. */
#include "src/p2p/sendrecv.h"
#include "api/message_arguments.h"
#include "api_calls.h"

#include <stdlib.h>

/* For the replace forms, whose receive would overwrite what is still to be sent. */
static int pack_copy(const struct buffer *buffer, struct buffer *copy)
{
    size_t bytes = buffer_bytes(buffer);
    *copy = packed_buffer(malloc(MAX(bytes, 1)), bytes);
    if (!copy->base)
        return fail(MPI_ERR_NO_MEM, "there is no memory for a copy of %zu bytes", bytes);
    buffer_pack(buffer, 0, bytes, copy->base);
    return MPI_SUCCESS;
}

int api_sendrecv(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, int dest,
                 int sendtag, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int source,
                 int recvtag, MPI_Comm comm, MPI_Status *status)
{
    struct message_arguments send, receive;
    TRY(resolve_send(sendbuf, sendcount, sendtype, dest, sendtag, comm, &send));
    TRY(resolve_receive(recvbuf, recvcount, recvtype, source, recvtag, comm, &receive));
    return sendrecv_and_wait(&send.buffer, dest, sendtag, &receive.buffer, source, recvtag,
                             &send.comm->context, status);
}

int api_sendrecv_replace(void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int sendtag,
                         int source, int recvtag, MPI_Comm comm, MPI_Status *status)
{
    struct message_arguments send, receive;
    TRY(resolve_send(buf, count, datatype, dest, sendtag, comm, &send));
    TRY(resolve_receive(buf, count, datatype, source, recvtag, comm, &receive));
    const struct context *context = &send.comm->context;
    if (send_now(&send.buffer, dest, sendtag, context))
        return receive_and_wait(&receive.buffer, source, recvtag, context, status);

    struct buffer copy;
    TRY(pack_copy(&send.buffer, &copy));
    int error =
        sendrecv_and_wait(&copy, dest, sendtag, &receive.buffer, source, recvtag, context, status);
    free(copy.base);
    return error;
}

int api_isendrecv(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, int dest,
                  int sendtag, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                  int source, int recvtag, MPI_Comm comm, MPI_Request *request)
{
    struct message_arguments send, receive;
    TRY(resolve_send(sendbuf, sendcount, sendtype, dest, sendtag, comm, &send));
    TRY(resolve_receive(recvbuf, recvcount, recvtype, source, recvtag, comm, &receive));
    *request = sendrecv_start(&send.buffer, NULL, dest, sendtag, &receive.buffer, source, recvtag,
                              &send.comm->context)
                   ->object.handle;
    return MPI_SUCCESS;
}

int api_isendrecv_replace(void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int sendtag,
                          int source, int recvtag, MPI_Comm comm, MPI_Request *request)
{
    struct message_arguments send, receive;
    TRY(resolve_send(buf, count, datatype, dest, sendtag, comm, &send));
    TRY(resolve_receive(buf, count, datatype, source, recvtag, comm, &receive));
    struct buffer copy;
    TRY(pack_copy(&send.buffer, &copy));
    *request = sendrecv_start(&copy, copy.base, dest, sendtag, &receive.buffer, source, recvtag,
                              &send.comm->context)
                   ->object.handle;
    return MPI_SUCCESS;
}
