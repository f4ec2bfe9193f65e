/* One step of each pattern of messages. Where a pattern is between two ranks, all ranks pair up,
 * and an odd one out does nothing. */
#ifndef CHALK_BENCH_SPACE_PATTERNS_H
#define CHALK_BENCH_SPACE_PATTERNS_H

#include "work.h"

typedef void one_way(struct work *w, int peer);

/* Request `index`, on block `index` of the buffer. */
static void start(struct work *w, int index, bool is_send, int peer)
{
    char *block = (is_send ? w->out : w->in) + index * w->span;
    MPI_Request *request = &w->requests[index];
    if (is_send)
        touch(block, w->span);
    if (w->form == PERSISTENT && index == w->prepared) {
        w->prepared++;
        if (is_send)
            MPI_Send_init(block, w->count, w->type, peer, 0, w->comm, request);
        else
            MPI_Recv_init(block, w->count, w->type, peer, 0, w->comm, request);
    }
    if (w->form == PERSISTENT)
        MPI_Start(request);
    else if (is_send)
        MPI_Isend(block, w->count, w->type, peer, 0, w->comm, request);
    else
        MPI_Irecv(block, w->count, w->type, peer, 0, w->comm, request);
}

static void plain_send(struct work *w, int peer)
{
    touch(w->out, w->span);
    MPI_Send(w->out, w->count, w->type, peer, 0, w->comm);
}

static void plain_receive(struct work *w, int peer)
{
    MPI_Recv(w->in, w->count, w->type, peer, 0, w->comm, MPI_STATUS_IGNORE);
}

static void synchronous_send(struct work *w, int peer)
{
    touch(w->out, w->span);
    MPI_Ssend(w->out, w->count, w->type, peer, 0, w->comm);
}

static void poll_request(struct work *w)
{
    for (int done = 0; !done;)
        MPI_Test(w->requests, &done, MPI_STATUS_IGNORE);
}

static void polled_send(struct work *w, int peer)
{
    start(w, 0, true, peer);
    poll_request(w);
}

static void polled_receive(struct work *w, int peer)
{
    start(w, 0, false, peer);
    poll_request(w);
}

static void probed_receive(struct work *w, int peer)
{
    MPI_Status status;
    MPI_Probe(peer, MPI_ANY_TAG, w->comm, &status);
    plain_receive(w, status.MPI_SOURCE);
}

static int partner(void)
{
    return (rank ^ 1) < size ? rank ^ 1 : MPI_PROC_NULL;
}

static void there_and_back(struct work *w, one_way *send, one_way *receive)
{
    if (partner() == MPI_PROC_NULL)
        return;
    (rank % 2 ? receive : send)(w, partner());
    (rank % 2 ? send : receive)(w, partner());
}

static void ping_pong(struct work *w)
{
    there_and_back(w, plain_send, plain_receive);
}

static void synchronous(struct work *w)
{
    there_and_back(w, synchronous_send, plain_receive);
}

static void polled(struct work *w)
{
    there_and_back(w, polled_send, polled_receive);
}

static void probed(struct work *w)
{
    there_and_back(w, plain_send, probed_receive);
}

static void stream(struct work *w)
{
    if (partner() != MPI_PROC_NULL)
        (rank % 2 ? plain_receive : plain_send)(w, partner());
}

static void token_ring(struct work *w)
{
    if (rank > 0)
        plain_receive(w, rank - 1);
    plain_send(w, (rank + 1) % size);
    if (rank == 0)
        plain_receive(w, size - 1);
}

/* All ranks at once, round a ring. */
static void exchange(struct work *w)
{
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    if (w->form == BLOCKING) {
        touch(w->out, w->span);
        MPI_Sendrecv(w->out, w->count, w->type, next, 0, w->in, w->count, w->type, previous, 0,
                     w->comm, MPI_STATUS_IGNORE);
        return;
    }
    start(w, 0, false, previous);
    start(w, 1, true, next);
    MPI_Waitall(2, w->requests, MPI_STATUSES_IGNORE);
}

static void many_to_one(struct work *w)
{
    if (rank > 0)
        plain_send(w, 0);
    for (int sender = 1; rank == 0 && sender < size; sender++)
        plain_receive(w, MPI_ANY_SOURCE);
}

static void many_requests(struct work *w)
{
    if (partner() == MPI_PROC_NULL)
        return;
    for (int i = 0; i < MANY_REQUESTS; i++)
        start(w, i, rank % 2 == 0, partner());
    MPI_Waitall(MANY_REQUESTS, w->requests, MPI_STATUSES_IGNORE);
}

static const struct call patterns[] = {
    {"ping-pong", ping_pong},
    {"synchronous", synchronous},
    {"polled", polled},
    {"probed", probed},
    {"stream", stream},
    {"token-ring", token_ring},
    {"exchange", exchange},
    {"many-to-one", many_to_one},
    {"many-requests", many_requests},
    {0},
};

#endif
