/* Partitioned communication. On one machine a copy is fastest in one piece, so the whole buffer
 * travels as one message when its last partition is ready, as the standard allows. */
#ifndef CHALK_P2P_PARTITIONED_H
#define CHALK_P2P_PARTITIONED_H

#include "src/p2p/request.h"

/* A request's `detail`.
 *
 * Requests match in the order that they were made, whatever order they start in. So the sender
 * takes a context of its own for each, and sends the id as it makes the request. The receiver posts
 * a receive for that id as it makes its own, and plain matching pairs the two. */
struct partitions {
    struct context context, pairing_context;
    struct transfer pairing;
    struct request *request; /* null once that is freed */
    struct link paired;
    int count, unready;
    bool ready[]; /* of a receive: MPI_Parrived has said so */
};

extern const struct request_kind partitioned_kind;

/* A persistent request for the whole buffer, in `count` partitions. There are no wildcards. */
struct request *partitioned_prepare(const struct buffer *buffer, int count, int peer, int tag,
                                    const struct context *context, bool is_send);

/* For an active send, and once for each partition. */
static inline void partition_mark_ready(struct request *request, int partition)
{
    struct partitions *partitions = request->detail;
    partitions->ready[partition] = true;
    NOTIFY(partition_ready, request, partition);
    if (--partitions->unready == 0)
        request_run_transfer(request);
}

#endif
