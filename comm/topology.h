/* Process topologies. One never changes once it is made, so duplicates of a communicator share it.
 */
#ifndef CHALK_COMM_TOPOLOGY_H
#define CHALK_COMM_TOPOLOGY_H

#include "src/base/support.h"

struct neighbors {
    int count;
    int *ranks;
    int *weights; /* null unless this is a distributed graph with weights */
};

struct topology {
    int references;
    int kind; /* MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH */

    /* This process's neighbours, in the order of the neighbourhood collectives' buffers. On a grid,
     * 2d is one step down dimension d and 2d + 1 one step up, or MPI_PROC_NULL past an edge. */
    struct neighbors sources, destinations;

    /* Of a grid. */
    int ndims;
    int *dims, *periods;

    /* Of a graph, as MPI_Graph_create takes it. */
    int *index, *edges;

    /* Of a distributed graph. */
    bool weighted;
};

void topology_release(struct topology *topology); /* accepts null */

#endif
