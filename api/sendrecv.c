/* A send and a receive in one call. */
#include "api/message_arguments.h"
#include "api_calls.h"
#include "src/p2p/request.h"

#include <stdlib.h>

static int exchange_and_wait(const struct buffer *outgoing, int dest, int sendtag,
                             const struct buffer *incoming, int source, int recvtag,
                             const struct context *context, MPI_Status *status)
{
    if (LIKELY(send_now(outgoing, dest, sendtag, context)))
        return receive_and_wait(incoming, source, recvtag, context, status);
    struct transfer send, receive;
    send_start(&send, outgoing, dest, sendtag, context, SEND_STANDARD);
    receive_start(&receive, incoming, source, recvtag, context);
    transfer_wait(&receive);
    transfer_wait(&send);
    return transfer_result(&receive, status);
}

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
    return exchange_and_wait(&send.buffer, dest, sendtag, &receive.buffer, source, recvtag,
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
        exchange_and_wait(&copy, dest, sendtag, &receive.buffer, source, recvtag, context, status);
    free(copy.base);
    return error;
}

/* The other half of a nonblocking exchange, whose request has the receive. */
struct send_half {
    struct transfer send;
    struct request *request;
    void *copy;
};

static void finish_half(struct request *request)
{
    if (request->transfer.done && ((struct send_half *)request->detail)->send.done)
        request_complete(request);
}

static void finish_send(struct transfer *send)
{
    finish_half(((struct send_half *)send)->request);
}

static void finish_receive(struct transfer *receive)
{
    finish_half(CONTAINER_OF(receive, struct request, transfer));
}

static void destroy_exchange(struct request *request)
{
    struct send_half *half = request->detail;
    object_release(&half->send.buffer.type->object);
    free(half->copy);
    free(half);
    request_transfer_destroy(request);
}

static int awaited_by_exchange(const struct request *request, const struct context **context)
{
    *context = request->transfer.context;
    return request->transfer.done ? ((struct send_half *)request->detail)->send.peer
                                  : request->transfer.peer;
}

static MPI_Request start_exchange(const struct buffer *outgoing, void *copy, int dest, int sendtag,
                                  const struct buffer *incoming, int source, int recvtag,
                                  const struct context *context)
{
    static const struct request_kind exchange_kind = {.result = request_transfer_result,
                                                      .cancel = request_transfer_cancel,
                                                      .destroy = destroy_exchange,
                                                      .awaited = awaited_by_exchange};
    struct request *request = request_new(&exchange_kind, context->owner, false);
    struct send_half *half = request->detail = allocate(1, sizeof *half);
    half->request = request;
    half->copy = copy;
    object_retain(&outgoing->type->object);
    object_retain(&incoming->type->object);
    request_begin(request);
    send_start(&half->send, outgoing, dest, sendtag, context, SEND_STANDARD);
    receive_start(&request->transfer, incoming, source, recvtag, context);
    half->send.when_done = finish_send;
    request->transfer.when_done = finish_receive;
    finish_half(request);
    return request->object.handle;
}

int api_isendrecv(const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, int dest,
                  int sendtag, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                  int source, int recvtag, MPI_Comm comm, MPI_Request *request)
{
    struct message_arguments send, receive;
    TRY(resolve_send(sendbuf, sendcount, sendtype, dest, sendtag, comm, &send));
    TRY(resolve_receive(recvbuf, recvcount, recvtype, source, recvtag, comm, &receive));
    *request = start_exchange(&send.buffer, NULL, dest, sendtag, &receive.buffer, source, recvtag,
                              &send.comm->context);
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
    *request = start_exchange(&copy, copy.base, dest, sendtag, &receive.buffer, source, recvtag,
                              &send.comm->context);
    return MPI_SUCCESS;
}
