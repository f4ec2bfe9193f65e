/* Grids, graphs and distributed graphs. `reorder` only permits, and ranks always keep their order.
 */
#include "api/comm_arguments.h"
#include "api_calls.h"

#include <stdlib.h>
#include <string.h>

static const char *topology_noun(int kind)
{
    return kind == MPI_CART    ? "a Cartesian topology"
           : kind == MPI_GRAPH ? "a graph topology"
                               : "a distributed graph topology";
}

static int resolve_topology(MPI_Comm handle, int kind, struct comm **comm)
{
    TRY(RESOLVE(handle, KIND_COMM, comm));
    const struct topology *topology = (*comm)->topology;
    if (topology && topology->kind == kind)
        return MPI_SUCCESS;
    return fail(MPI_ERR_TOPOLOGY, "%s has %s, but this call needs %s, which %s makes",
                object_label(&(*comm)->object),
                topology ? topology_noun(topology->kind) : "no topology", topology_noun(kind),
                kind == MPI_CART    ? "MPI_Cart_create"
                : kind == MPI_GRAPH ? "MPI_Graph_create"
                                    : "MPI_Dist_graph_create");
}

int api_topo_test(MPI_Comm comm, int *status)
{
    struct comm *object;
    TRY(RESOLVE(comm, KIND_COMM, &object));
    *status = object->topology ? object->topology->kind : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

/* Gives the user as many of `count` values as there is room for. */
static int copy_out(int *to, const char *argument, int room, const int *from, int count)
{
    count = MIN(count, room);
    TRY(check_array(to, count, argument));
    if (count > 0)
        memcpy(to, from, count * sizeof *to);
    return MPI_SUCCESS;
}

/* A communicator of the parent's first `size` ranks, and null on the others. */
static int derive_from_first(struct comm *parent, int size, struct comm **child)
{
    if (size == parent->group->size)
        return comm_dup_internal(parent, child);
    struct group *group =
        group_adopt(duplicate(parent->group->ids, size, sizeof(int)), size, parent->session);
    int error = comm_derive(parent, group, child);
    group_release(group);
    return error;
}

static int check_ndims(int ndims, const int *dims)
{
    if (ndims < 0)
        return fail(MPI_ERR_DIMS, "ndims is %d, but must be 0 or more", ndims);
    return check_array(dims, ndims, "dims");
}

int api_dims_create(int nnodes, int ndims, int dims[])
{
    if (nnodes < 1)
        return fail(MPI_ERR_ARG, "nnodes is %d, but must be 1 or more", nnodes);
    TRY(check_ndims(ndims, dims));
    int rest = nnodes, open = 0;
    for (int d = 0; d < ndims; d++) {
        if (dims[d] < 0 || (dims[d] > 0 && rest % dims[d]))
            return fail(MPI_ERR_DIMS,
                        "dims[%d] is %d, but must be 0, for this call to choose it, or divide the "
                        "%d nodes that remain of nnodes; was dims set before the call?",
                        d, dims[d], rest);
        open += dims[d] == 0;
        rest /= MAX(dims[d], 1);
    }
    if (open == 0 && rest > 1)
        return fail(MPI_ERR_DIMS,
                    "dims make a grid of %d, but nnodes is %d; only entries of 0 are filled in",
                    nnodes / rest, nnodes);
    if (open == 0)
        return MPI_SUCCESS;
    int *factors = allocate(open, sizeof *factors);
    balanced_factors(rest, open, factors);
    for (int d = 0, next = 0; d < ndims; d++)
        if (dims[d] == 0)
            dims[d] = factors[next++];
    free(factors);
    return MPI_SUCCESS;
}

static int check_grid(const struct comm *comm, int ndims, const int *dims, const int *periods,
                      bool may_be_empty, int *size)
{
    TRY(check_ndims(ndims, dims));
    TRY(check_array(periods, ndims, "periods"));
    double product = 1;
    for (int d = 0; d < ndims; d++) {
        if (dims[d] < (may_be_empty ? 0 : 1))
            return fail(MPI_ERR_DIMS,
                        "dims[%d] is %d, but must be 1 or more; MPI_Dims_create can choose it", d,
                        dims[d]);
        product *= dims[d];
    }
    if (product > comm->group->size)
        return fail(MPI_ERR_DIMS, "dims make a grid of %.15g ranks, but %s has only %d", product,
                    object_label(&comm->object), comm->group->size);
    *size = (int)product;
    return MPI_SUCCESS;
}

int api_cart_create(MPI_Comm comm_old, int ndims, const int dims[], const int periods[],
                    int reorder, MPI_Comm *comm_cart)
{
    (void)reorder;
    struct comm *parent, *child;
    int size;
    *comm_cart = MPI_COMM_NULL;
    TRY(resolve_intracomm(comm_old, "comm_old", &parent));
    TRY(check_grid(parent, ndims, dims, periods, false, &size));
    TRY(derive_from_first(parent, size, &child));
    if (child)
        child->topology = topology_of_grid(ndims, dims, periods, child->group->rank);
    *comm_cart = hand_over_comm(child, parent->object.errhandler);
    return MPI_SUCCESS;
}

int api_cart_map(MPI_Comm comm, int ndims, const int dims[], const int periods[], int *newrank)
{
    struct comm *object;
    int size;
    TRY(resolve_intracomm(comm, "comm", &object));
    /* A grid without places is a mistake to create, but fair to ask about. */
    TRY(check_grid(object, ndims, dims, periods, true, &size));
    *newrank = object->group->rank < size ? object->group->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

int api_cart_sub(MPI_Comm comm, const int remain_dims[], MPI_Comm *newcomm)
{
    struct comm *parent, *child;
    int color;
    TRY(resolve_topology(comm, MPI_CART, &parent));
    TRY(check_array(remain_dims, parent->topology->ndims, "remain_dims"));
    struct topology *slice = grid_slice(parent->topology, remain_dims, parent->group->rank, &color);
    int error = comm_split(parent, color, 0, &child);
    if (error) {
        topology_release(slice);
        return error;
    }
    child->topology = slice;
    *newcomm = hand_over_comm(child, parent->object.errhandler);
    return MPI_SUCCESS;
}

int api_cartdim_get(MPI_Comm comm, int *ndims)
{
    struct comm *object;
    TRY(resolve_topology(comm, MPI_CART, &object));
    *ndims = object->topology->ndims;
    return MPI_SUCCESS;
}

int api_cart_coords(MPI_Comm comm, int rank, int maxdims, int coords[])
{
    struct comm *object;
    TRY(resolve_topology(comm, MPI_CART, &object));
    const struct topology *grid = object->topology;
    TRY(check_member(rank, "rank", object->group, "the grid", MPI_ERR_RANK));
    if (maxdims < grid->ndims)
        return fail(MPI_ERR_ARG, "maxdims is %d, but the grid has %d dimensions", maxdims,
                    grid->ndims);
    TRY(check_array(coords, grid->ndims, "coords"));
    grid_coordinates(grid, rank, coords);
    return MPI_SUCCESS;
}

int api_cart_get(MPI_Comm comm, int maxdims, int dims[], int periods[], int coords[])
{
    struct comm *object;
    TRY(resolve_topology(comm, MPI_CART, &object));
    const struct topology *grid = object->topology;
    TRY(api_cart_coords(comm, object->group->rank, maxdims, coords));
    TRY(copy_out(dims, "dims", maxdims, grid->dims, grid->ndims));
    return copy_out(periods, "periods", maxdims, grid->periods, grid->ndims);
}

int api_cart_rank(MPI_Comm comm, const int coords[], int *rank)
{
    struct comm *object;
    TRY(resolve_topology(comm, MPI_CART, &object));
    const struct topology *grid = object->topology;
    TRY(check_array(coords, grid->ndims, "coords"));
    int found = 0;
    for (int d = 0; d < grid->ndims; d++) {
        int length = grid->dims[d];
        if (!grid->periods[d] && (coords[d] < 0 || coords[d] >= length))
            return fail(MPI_ERR_ARG,
                        "coords[%d] is %d, but must be 0 to %d, as that dimension is not periodic",
                        d, coords[d], length - 1);
        found = found * length + (coords[d] % length + length) % length;
    }
    *rank = found;
    return MPI_SUCCESS;
}

int api_cart_shift(MPI_Comm comm, int direction, int disp, int *rank_source, int *rank_dest)
{
    struct comm *object;
    TRY(resolve_topology(comm, MPI_CART, &object));
    const struct topology *grid = object->topology;
    if (direction < 0 || direction >= grid->ndims)
        return fail(MPI_ERR_ARG, "direction is %d, but the grid has %d dimensions, numbered from 0",
                    direction, grid->ndims);
    *rank_source = grid_step(grid, object->group->rank, direction, -(int64_t)disp);
    *rank_dest = grid_step(grid, object->group->rank, direction, disp);
    return MPI_SUCCESS;
}

static int check_graph(const struct comm *comm, int nnodes, const int *index, const int *edges)
{
    if (nnodes < 0 || nnodes > comm->group->size)
        return fail(MPI_ERR_ARG, "nnodes is %d, but must be 0 to %d, the size of %s", nnodes,
                    comm->group->size, object_label(&comm->object));
    TRY(check_array(index, nnodes, "index"));
    int count = 0;
    for (int node = 0; node < nnodes; count = index[node++])
        if (index[node] < count)
            return fail(MPI_ERR_ARG,
                        "index[%d] is %d, but must be %d or more: it counts the neighbours of all "
                        "nodes up to this one",
                        node, index[node], count);
    return check_members(edges, count, "edges", nnodes, "the graph");
}

int api_graph_create(MPI_Comm comm_old, int nnodes, const int index[], const int edges[],
                     int reorder, MPI_Comm *comm_graph)
{
    (void)reorder;
    struct comm *parent, *child;
    *comm_graph = MPI_COMM_NULL;
    TRY(resolve_intracomm(comm_old, "comm_old", &parent));
    TRY(check_graph(parent, nnodes, index, edges));
    TRY(derive_from_first(parent, nnodes, &child));
    if (child)
        child->topology = topology_of_graph(nnodes, index, edges, child->group->rank);
    *comm_graph = hand_over_comm(child, parent->object.errhandler);
    return MPI_SUCCESS;
}

int api_graph_map(MPI_Comm comm, int nnodes, const int index[], const int edges[], int *newrank)
{
    struct comm *object;
    TRY(resolve_intracomm(comm, "comm", &object));
    TRY(check_graph(object, nnodes, index, edges));
    *newrank = object->group->rank < nnodes ? object->group->rank : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

int api_graphdims_get(MPI_Comm comm, int *nnodes, int *nedges)
{
    struct comm *object;
    TRY(resolve_topology(comm, MPI_GRAPH, &object));
    *nnodes = object->group->size;
    *nedges = object->topology->index[object->group->size - 1];
    return MPI_SUCCESS;
}

int api_graph_get(MPI_Comm comm, int maxindex, int maxedges, int index[], int edges[])
{
    struct comm *object;
    TRY(resolve_topology(comm, MPI_GRAPH, &object));
    TRY(check_length(maxindex, "maxindex"));
    TRY(check_length(maxedges, "maxedges"));
    const struct topology *graph = object->topology;
    int nodes = object->group->size;
    TRY(copy_out(index, "index", maxindex, graph->index, nodes));
    return copy_out(edges, "edges", maxedges, graph->edges, graph->index[nodes - 1]);
}

static int resolve_node(MPI_Comm comm, int rank, struct adjacency *neighbors)
{
    struct comm *object;
    TRY(resolve_topology(comm, MPI_GRAPH, &object));
    TRY(check_member(rank, "rank", object->group, "the graph", MPI_ERR_RANK));
    *neighbors = graph_neighbors(object->topology, rank);
    return MPI_SUCCESS;
}

int api_graph_neighbors_count(MPI_Comm comm, int rank, int *nneighbors)
{
    struct adjacency found;
    TRY(resolve_node(comm, rank, &found));
    *nneighbors = found.count;
    return MPI_SUCCESS;
}

int api_graph_neighbors(MPI_Comm comm, int rank, int maxneighbors, int neighbors[])
{
    struct adjacency found;
    TRY(resolve_node(comm, rank, &found));
    TRY(check_length(maxneighbors, "maxneighbors"));
    return copy_out(neighbors, "neighbors", maxneighbors, found.ranks, found.count);
}

/* The ranks at the far ends of some edges, with their weights unless these are MPI_UNWEIGHTED. */
static int check_edges(const struct comm *comm, struct adjacency ends, const char *ranks_argument,
                       const char *weights_argument)
{
    TRY(check_members(ends.ranks, ends.count, ranks_argument, comm->group->size, "comm_old"));
    if (ends.weights == MPI_UNWEIGHTED)
        return MPI_SUCCESS;
    if (ends.count > 0 && (!ends.weights || ends.weights == MPI_WEIGHTS_EMPTY))
        return fail(MPI_ERR_ARG, "%s is %s, but must be MPI_UNWEIGHTED or have %d weights",
                    weights_argument, ends.weights ? "MPI_WEIGHTS_EMPTY" : "a null pointer",
                    ends.count);
    for (int i = 0; i < ends.count; i++)
        if (ends.weights[i] < 0)
            return fail(MPI_ERR_ARG, "%s[%d] is %d, but must be 0 or more", weights_argument, i,
                        ends.weights[i]);
    return MPI_SUCCESS;
}

int api_dist_graph_create_adjacent(MPI_Comm comm_old, int indegree, const int sources[],
                                   const int sourceweights[], int outdegree,
                                   const int destinations[], const int destweights[], MPI_Info info,
                                   int reorder, MPI_Comm *comm_dist_graph)
{
    (void)reorder;
    struct comm *parent, *child;
    struct info *hints;
    struct adjacency in = {indegree, sources, sourceweights};
    struct adjacency out = {outdegree, destinations, destweights};
    *comm_dist_graph = MPI_COMM_NULL;
    TRY(resolve_intracomm(comm_old, "comm_old", &parent));
    TRY(resolve_hints(info, &hints));
    TRY(check_length(indegree, "indegree"));
    TRY(check_length(outdegree, "outdegree"));
    TRY(check_edges(parent, in, "sources", "sourceweights"));
    TRY(check_edges(parent, out, "destinations", "destweights"));
    bool weighted = sourceweights != MPI_UNWEIGHTED;
    if (weighted != (destweights != MPI_UNWEIGHTED))
        return fail(MPI_ERR_ARG, "%s is MPI_UNWEIGHTED, but then both lists of weights must be",
                    weighted ? "destweights" : "sourceweights");
    TRY(comm_dup_internal(parent, &child));
    child->topology = topology_of_neighbors(in, out, weighted);
    comm_set_hints(child, hints);
    *comm_dist_graph = hand_over_comm(child, parent->object.errhandler);
    return MPI_SUCCESS;
}

static int add_degrees(int n, const int *degrees, int *sum)
{
    TRY(check_array(degrees, n, "degrees"));
    *sum = 0;
    for (int i = 0; i < n; i++)
        if (degrees[i] < 0 || __builtin_add_overflow(*sum, degrees[i], sum))
            return fail(MPI_ERR_ARG,
                        "degrees[%d] is %d, but must be 0 or more, and their sum must fit an int",
                        i, degrees[i]);
    return MPI_SUCCESS;
}

int api_dist_graph_create(MPI_Comm comm_old, int n, const int sources[], const int degrees[],
                          const int destinations[], const int weights[], MPI_Info info, int reorder,
                          MPI_Comm *comm_dist_graph)
{
    (void)reorder;
    struct comm *parent, *child;
    struct info *hints;
    struct adjacency out = {0, destinations, weights};
    *comm_dist_graph = MPI_COMM_NULL;
    TRY(resolve_intracomm(comm_old, "comm_old", &parent));
    TRY(resolve_hints(info, &hints));
    TRY(check_length(n, "n"));
    TRY(check_members(sources, n, "sources", parent->group->size, "comm_old"));
    TRY(add_degrees(n, degrees, &out.count));
    TRY(check_edges(parent, out, "destinations", "weights"));

    TRY(comm_dup_internal(parent, &child));
    bool weighted = weights != MPI_UNWEIGHTED;
    struct edge *edges = allocate(out.count, sizeof *edges);
    for (int i = 0, next = 0; i < n; i++)
        for (int end = next + degrees[i]; next < end; next++)
            edges[next] =
                (struct edge){sources[i], destinations[next], weighted ? weights[next] : 1};
    int error = topology_of_edges(&parent->team, edges, out.count, weighted, &child->topology);
    free(edges);
    if (error) {
        comm_release(child);
        return error;
    }
    comm_set_hints(child, hints);
    *comm_dist_graph = hand_over_comm(child, parent->object.errhandler);
    return MPI_SUCCESS;
}

int api_dist_graph_neighbors_count(MPI_Comm comm, int *indegree, int *outdegree, int *weighted)
{
    struct comm *object;
    TRY(resolve_topology(comm, MPI_DIST_GRAPH, &object));
    *indegree = object->topology->sources.count;
    *outdegree = object->topology->destinations.count;
    *weighted = object->topology->weighted;
    return MPI_SUCCESS;
}

static int copy_weights(int *to, const char *argument, int room, struct adjacency from)
{
    if (!from.weights || to == MPI_UNWEIGHTED)
        return MPI_SUCCESS;
    return copy_out(to == MPI_WEIGHTS_EMPTY ? NULL : to, argument, room, from.weights, from.count);
}

int api_dist_graph_neighbors(MPI_Comm comm, int maxindegree, int sources[], int sourceweights[],
                             int maxoutdegree, int destinations[], int destweights[])
{
    struct comm *object;
    TRY(resolve_topology(comm, MPI_DIST_GRAPH, &object));
    TRY(check_length(maxindegree, "maxindegree"));
    TRY(check_length(maxoutdegree, "maxoutdegree"));
    struct adjacency in = object->topology->sources, out = object->topology->destinations;
    TRY(copy_out(sources, "sources", maxindegree, in.ranks, in.count));
    TRY(copy_out(destinations, "destinations", maxoutdegree, out.ranks, out.count));
    TRY(copy_weights(sourceweights, "sourceweights", maxindegree, in));
    return copy_weights(destweights, "destweights", maxoutdegree, out);
}
