/* One step of each collective, in any of its three forms. */
#ifndef CHALK_BENCH_SPACE_COLLECTIVES_H
#define CHALK_BENCH_SPACE_COLLECTIVES_H

#include "work.h"

/* Changes the first `blocks` blocks of the data to send, and makes the call. */
#define COLLECTIVE(Name, name, blocks, ...)                                                        \
    static void name(struct work *w)                                                               \
    {                                                                                              \
        touch(w->out, w->span *(size_t)(blocks));                                                  \
        if (w->form == BLOCKING)                                                                   \
            MPI_##Name(__VA_ARGS__);                                                               \
        else if (w->form == NONBLOCKING)                                                           \
            MPI_I##name(__VA_ARGS__, w->requests);                                                 \
        else if (!w->prepared)                                                                     \
            MPI_##Name##_init(__VA_ARGS__, MPI_INFO_NULL, &w->requests[w->prepared++]);            \
        finish(w);                                                                                 \
    }

static void finish(struct work *w)
{
    if (w->form == PERSISTENT)
        MPI_Start(w->requests);
    if (w->form != BLOCKING)
        MPI_Wait(w->requests, MPI_STATUS_IGNORE);
    if (w->root_rotates)
        w->root = (w->root + 1) % size;
}

#define IS_ROOT (rank == w->root)
#define OUT w->out, w->count, w->type
#define IN w->in, w->count, w->type
#define OWN(buffer) w->buffer, w->by_rank.counts[rank], w->type
#define V(buffer, layout) w->buffer, w->layout.counts, w->layout.places, w->type
#define W(buffer, layout, places) w->buffer, w->layout.counts, w->layout.places, w->types
#define SUM(counts) w->out, w->in, counts, w->type, MPI_SUM

COLLECTIVE(Barrier, barrier, 0, w->comm)
COLLECTIVE(Bcast, bcast, IS_ROOT, OUT, w->root, w->comm)
COLLECTIVE(Gather, gather, 1, OUT, IN, w->root, w->comm)
COLLECTIVE(Gatherv, gatherv, 1, OWN(out), V(in, by_rank), w->root, w->comm)
COLLECTIVE(Scatter, scatter, IS_ROOT ? size : 0, OUT, IN, w->root, w->comm)
COLLECTIVE(Scatterv, scatterv, IS_ROOT ? size : 0, V(out, by_rank), OWN(in), w->root, w->comm)
COLLECTIVE(Allgather, allgather, 1, OUT, IN, w->comm)
COLLECTIVE(Allgatherv, allgatherv, 1, OWN(out), V(in, by_rank), w->comm)
COLLECTIVE(Alltoall, alltoall, size, OUT, IN, w->comm)
COLLECTIVE(Alltoallv, alltoallv, size, V(out, by_pair), V(in, by_pair), w->comm)
COLLECTIVE(Alltoallw, alltoallw, size, W(out, by_pair, byte_places), W(in, by_pair, byte_places),
           w->comm)
COLLECTIVE(Reduce, reduce, 1, SUM(w->count), w->root, w->comm)
COLLECTIVE(Allreduce, allreduce, 1, SUM(w->count), w->comm)
COLLECTIVE(Reduce_scatter, reduce_scatter, size, SUM(w->by_rank.counts), w->comm)
COLLECTIVE(Reduce_scatter_block, reduce_scatter_block, size, SUM(w->count), w->comm)
COLLECTIVE(Scan, scan, 1, SUM(w->count), w->comm)
COLLECTIVE(Exscan, exscan, 1, SUM(w->count), w->comm)
COLLECTIVE(Neighbor_allgather, neighbor_allgather, 1, OUT, IN, w->comm)
COLLECTIVE(Neighbor_allgatherv, neighbor_allgatherv, 1, OUT, V(in, by_neighbor), w->comm)
COLLECTIVE(Neighbor_alltoall, neighbor_alltoall, 2, OUT, IN, w->comm)
COLLECTIVE(Neighbor_alltoallv, neighbor_alltoallv, 2, V(out, by_neighbor), V(in, by_neighbor),
           w->comm)
COLLECTIVE(Neighbor_alltoallw, neighbor_alltoallw, 2, W(out, by_neighbor, addresses),
           W(in, by_neighbor, addresses), w->comm)

static const struct call collectives[] = {
    {"Barrier", barrier},
    {"Bcast", bcast},
    {"Gather", gather},
    {"Gatherv", gatherv},
    {"Scatter", scatter},
    {"Scatterv", scatterv},
    {"Allgather", allgather},
    {"Allgatherv", allgatherv},
    {"Alltoall", alltoall},
    {"Alltoallv", alltoallv},
    {"Alltoallw", alltoallw},
    {"Reduce", reduce},
    {"Allreduce", allreduce},
    {"Reduce_scatter", reduce_scatter},
    {"Reduce_scatter_block", reduce_scatter_block},
    {"Scan", scan},
    {"Exscan", exscan},
    {"Neighbor_allgather", neighbor_allgather},
    {"Neighbor_allgatherv", neighbor_allgatherv},
    {"Neighbor_alltoall", neighbor_alltoall},
    {"Neighbor_alltoallv", neighbor_alltoallv},
    {"Neighbor_alltoallw", neighbor_alltoallw},
    {0},
};

#endif
