/* A send and a receive that go on at the same time, so that two ranks can swap without deadlock. */
#ifndef CHALK_P2P_SENDRECV_H
#define CHALK_P2P_SENDRECV_H

#include "src/p2p/request.h"

static inline int sendrecv_and_wait(const struct buffer *outgoing, int dest, int sendtag,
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

/* The request frees `copy`, which may be null, when it ends. */
struct request *sendrecv_start(const struct buffer *outgoing, void *copy, int dest, int sendtag,
                               const struct buffer *incoming, int source, int recvtag,
                               const struct context *context);

#endif
