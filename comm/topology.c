/* Grids, graphs and distributed graphs. Ranks are never reordered: all are equally near. */
#include "comm/topology.h"

#include <stdlib.h>

static struct topology *topology_new(int kind)
{
    struct topology *topology = allocate(1, sizeof *topology);
    topology->references = 1;
    topology->kind = kind;
    return topology;
}

struct topology *topology_retain(struct topology *topology)
{
    ASSERT(!topology || topology->references > 0);
    if (topology)
        topology->references++;
    return topology;
}

static void free_adjacency(struct adjacency adjacency)
{
    free((int *)adjacency.ranks);
    free((int *)adjacency.weights);
}

void topology_release(struct topology *topology)
{
    if (!topology || --topology->references > 0)
        return;
    free_adjacency(topology->sources);
    free_adjacency(topology->destinations);
    free(topology->dims);
    free(topology->periods);
    free(topology->index);
    free(topology->edges);
    free(topology);
}

static int *copy_ints(const int *values, int count)
{
    return count > 0 ? duplicate(values, count, sizeof *values) : NULL;
}

static struct adjacency copy_adjacency(struct adjacency from, bool weighted)
{
    return (struct adjacency){from.count, copy_ints(from.ranks, from.count),
                              weighted ? copy_ints(from.weights, from.count) : NULL};
}

void grid_coordinates(const struct topology *grid, int rank, int *coordinates)
{
    for (int d = grid->ndims - 1; d >= 0; d--) {
        coordinates[d] = rank % grid->dims[d];
        rank /= grid->dims[d];
    }
}

/* `stride` is how far apart the ranks of two neighbours along the dimension are. */
static int step_by(const struct topology *grid, int rank, int dimension, int stride, int64_t steps)
{
    int length = grid->dims[dimension], from = rank / stride % length;
    int64_t to = from + steps;
    if (grid->periods[dimension])
        to = (to % length + length) % length;
    return to >= 0 && to < length ? rank + ((int)to - from) * stride : MPI_PROC_NULL;
}

int grid_step(const struct topology *grid, int rank, int dimension, int64_t steps)
{
    int stride = 1;
    for (int d = dimension + 1; d < grid->ndims; d++)
        stride *= grid->dims[d];
    return step_by(grid, rank, dimension, stride, steps);
}

struct topology *topology_of_grid(int ndims, const int *dims, const int *periods, int rank)
{
    struct topology *grid = topology_new(MPI_CART);
    grid->ndims = ndims;
    grid->dims = copy_ints(dims, ndims);
    grid->periods = allocate(ndims, sizeof *grid->periods);
    int *ranks = allocate(ndims, 2 * sizeof *ranks);
    for (int d = ndims - 1, stride = 1; d >= 0; stride *= dims[d--]) {
        grid->periods[d] = periods[d] != 0;
        ranks[2 * (size_t)d] = step_by(grid, rank, d, stride, -1);
        ranks[2 * (size_t)d + 1] = step_by(grid, rank, d, stride, 1);
    }
    grid->sources = (struct adjacency){2 * ndims, ranks, NULL};
    grid->destinations = copy_adjacency(grid->sources, false);
    return grid;
}

struct topology *grid_slice(const struct topology *grid, const int *remain, int rank, int *color)
{
    int *coordinates = allocate(grid->ndims, 3 * sizeof(int));
    int *dims = coordinates + grid->ndims, *periods = dims + grid->ndims;
    grid_coordinates(grid, rank, coordinates);
    int ndims = 0, new_rank = 0;
    *color = 0;
    for (int d = 0; d < grid->ndims; d++) {
        if (remain[d]) {
            new_rank = new_rank * grid->dims[d] + coordinates[d];
            dims[ndims] = grid->dims[d];
            periods[ndims++] = grid->periods[d];
        } else {
            *color = *color * grid->dims[d] + coordinates[d];
        }
    }
    struct topology *slice = topology_of_grid(ndims, dims, periods, new_rank);
    free(coordinates);
    return slice;
}

struct adjacency graph_neighbors(const struct topology *graph, int rank)
{
    int first = rank > 0 ? graph->index[rank - 1] : 0;
    return (struct adjacency){graph->index[rank] - first,
                              graph->edges ? graph->edges + first : NULL, NULL};
}

struct topology *topology_of_graph(int nodes, const int *index, const int *edges, int rank)
{
    struct topology *graph = topology_new(MPI_GRAPH);
    graph->index = copy_ints(index, nodes);
    graph->edges = copy_ints(edges, index[nodes - 1]);
    graph->sources = copy_adjacency(graph_neighbors(graph, rank), false);
    graph->destinations = copy_adjacency(graph->sources, false);
    return graph;
}

struct topology *topology_of_neighbors(struct adjacency sources, struct adjacency destinations,
                                       bool weighted)
{
    struct topology *graph = topology_new(MPI_DIST_GRAPH);
    graph->weighted = weighted;
    graph->sources = copy_adjacency(sources, weighted);
    graph->destinations = copy_adjacency(destinations, weighted);
    return graph;
}

/* Lays the edges out by the ranks that must hear of them: each end once, so a loop only once. */
static struct edge *sort_by_end(const struct edge *edges, int count, int size, MPI_Count *bytes)
{
    for (int i = 0; i < count; i++) {
        bytes[edges[i].source] += sizeof *edges;
        if (edges[i].destination != edges[i].source)
            bytes[edges[i].destination] += sizeof *edges;
    }
    size_t *next = allocate(size, sizeof *next);
    for (int rank = 1; rank < size; rank++)
        next[rank] = next[rank - 1] + bytes[rank - 1] / sizeof *edges;
    struct edge *sorted = allocate(count, 2 * sizeof *sorted);
    for (int i = 0; i < count; i++) {
        sorted[next[edges[i].source]++] = edges[i];
        if (edges[i].destination != edges[i].source)
            sorted[next[edges[i].destination]++] = edges[i];
    }
    free(next);
    return sorted;
}

/* The far ends of the edges that lead to `rank`, or else from it. */
static struct adjacency far_ends(const struct edge *edges, size_t count, int rank, bool incoming,
                                 bool weighted)
{
    int *ranks = allocate(count, sizeof *ranks);
    int *weights = weighted ? allocate(count, sizeof *weights) : NULL;
    int found = 0;
    for (size_t i = 0; i < count; i++) {
        if ((incoming ? edges[i].destination : edges[i].source) != rank)
            continue;
        if (weights)
            weights[found] = edges[i].weight;
        ranks[found++] = incoming ? edges[i].source : edges[i].destination;
    }
    return (struct adjacency){found, ranks, weights};
}

int topology_of_edges(struct team *team, const struct edge *edges, int count, bool weighted,
                      struct topology **topology)
{
    int size = team->context.size, rank = team->context.rank;
    MPI_Count *sent = allocate(size, 2 * sizeof *sent), *received = sent + size;
    struct edge *sorted = sort_by_end(edges, count, size, sent);
    int error = team_alltoall(team, sent, received, sizeof *sent);

    size_t total = 0;
    for (int peer = 0; !error && peer < size; peer++)
        total += received[peer] / sizeof *edges;
    struct edge *mine = allocate(total, sizeof *mine);
    if (!error)
        error = team_alltoallv(team, sorted, sent, mine, received);
    if (!error) {
        *topology = topology_new(MPI_DIST_GRAPH);
        (*topology)->weighted = weighted;
        (*topology)->sources = far_ends(mine, total, rank, true, weighted);
        (*topology)->destinations = far_ends(mine, total, rank, false, weighted);
    }
    free(mine);
    free(sorted);
    free(sent);
    return error;
}
