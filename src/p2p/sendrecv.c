/* The request of MPI_Isendrecv, which is complete when both of its halves are. */
#include "src/p2p/sendrecv.h"

#include <stdlib.h>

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

struct request *sendrecv_start(const struct buffer *outgoing, void *copy, int dest, int sendtag,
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
    return request;
}
