/* Process topologies. One never changes once it is made, so duplicates of a communicator share it.
 */
#ifndef CHALK_COMM_TOPOLOGY_H
#define CHALK_COMM_TOPOLOGY_H

#include "src/coll/team.h"

struct adjacency {
    int count;
    const int *ranks;
    const int *weights; /* null unless this is a distributed graph with weights */
};

struct topology {
    int references;
    int kind; /* MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH */

    /* This process's neighbours, in the order of the neighbourhood collectives' buffers. On a grid,
     * 2d is one step down dimension d and 2d + 1 one step up, or MPI_PROC_NULL past an edge. */
    struct adjacency sources, destinations;

    /* Of a grid. */
    int ndims;
    int *dims, *periods;

    /* Of a graph, as MPI_Graph_create takes it. */
    int *index, *edges;

    /* Of a distributed graph. */
    bool weighted;
};

/* Both accept null. */
struct topology *topology_retain(struct topology *topology);
void topology_release(struct topology *topology);

/* These copy their arrays, which the caller has checked. `rank` is this process's. */
struct topology *topology_of_grid(int ndims, const int *dims, const int *periods, int rank);
struct topology *topology_of_graph(int nodes, const int *index, const int *edges, int rank);
struct topology *topology_of_neighbors(struct adjacency sources, struct adjacency destinations,
                                       bool weighted);

struct edge {
    int source, destination, weight;
};

/* Sends each edge to the two ranks that it joins. Collective. */
int topology_of_edges(struct team *team, const struct edge *edges, int count, bool weighted,
                      struct topology **topology);

/* The last dimension changes fastest. */
void grid_coordinates(const struct topology *grid, int rank, int *coordinates);

/* The rank that is `steps` away along one dimension, or MPI_PROC_NULL past an edge. */
int grid_step(const struct topology *grid, int rank, int dimension, int64_t steps);

/* The grid of the dimensions that remain. Gives `rank` a color that tells its part. */
struct topology *grid_slice(const struct topology *grid, const int *remain, int rank, int *color);

/* A rank's neighbours, pointing into the graph. */
struct adjacency graph_neighbors(const struct topology *graph, int rank);

/* Writes `count` factors of `product`, largest first and as close to each other as possible. */
void balanced_factors(int product, int count, int *factors);

#endif
