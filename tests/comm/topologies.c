/* Grids, graphs and distributed graphs, against plain arithmetic. */
#include "common.h"

static void check_dims(int nodes, int count, int *dims, const int *expected)
{
    MPI_Dims_create(nodes, count, dims);
    for (int d = 0; d < count; d++)
        CHECK_EQ(dims[d], expected[d]);
}

static void dims_are_even(void)
{
    check_dims(6, 3, (int[]){0, 3, 0}, (int[]){2, 3, 1});
    check_dims(72, 2, (int[2]){0}, (int[]){9, 8});
    check_dims(360, 3, (int[3]){0}, (int[]){10, 6, 6});
    check_dims(INT32_MAX, 2, (int[2]){0}, (int[]){INT32_MAX, 1});
    check_dims(1, 0, NULL, NULL);
    for (int nodes = 1; nodes <= 300; nodes++) {
        int dims[3] = {0};
        MPI_Dims_create(nodes, 3, dims);
        CHECK_EQ(dims[0] * dims[1] * dims[2], nodes);
        CHECK(dims[0] >= dims[1] && dims[1] >= dims[2]);
        for (int least = 1; least * least * least <= nodes; least++)
            for (int middle = least; least * middle * middle <= nodes; middle++)
                CHECK(nodes % (least * middle) ||
                      nodes / least / middle - least >= dims[0] - dims[2]);
    }
}

static MPI_Comm replace_by_copy(MPI_Comm comm, int kind)
{
    MPI_Comm copy;
    int found;
    MPI_Comm_dup(comm, &copy);
    MPI_Comm_free(&comm);
    MPI_Topo_test(copy, &found);
    CHECK_EQ(found, kind);
    return copy;
}

/* The rank that is `steps` further in a dimension of this length, whose ranks lie `stride` apart.
 */
static int shifted(int steps, int length, int stride, bool periodic)
{
    int from = rank / stride % length, to = from + steps;
    if (!periodic && (to < 0 || to >= length))
        return MPI_PROC_NULL;
    return rank + ((to + 4 * length) % length - from) * stride;
}

static void check_slice(MPI_Comm grid, int nodes, int columns, const int *remain)
{
    struct list members = {0};
    for (int other = 0; other < nodes; other++)
        if ((remain[0] || other / columns == rank / columns) &&
            (remain[1] || other % columns == rank % columns))
            append(&members, other);
    MPI_Comm slice;
    int dimensions;
    MPI_Cart_sub(grid, remain, &slice);
    MPI_Cartdim_get(slice, &dimensions);
    CHECK_EQ(dimensions, remain[0] + remain[1]);
    check_and_free(slice, &members, NULL);
}

static void random_grid(void)
{
    int rows = 1 + draw(size), columns = 1 + draw(size / rows), steps = draw(7) - 3;
    int dims[2] = {rows, columns}, periods[2] = {draw(2), draw(2)}, remain[2] = {draw(2), draw(2)};
    MPI_Comm grid;
    int found, got[3][2];
    MPI_Cart_map(WORLD, 2, (int[]){rows, 0}, periods, &found);
    CHECK_EQ(found, MPI_UNDEFINED);
    MPI_Cart_map(WORLD, 2, dims, periods, &found);
    MPI_Cart_create(WORLD, 2, dims, periods, 1, &grid);
    CHECK_EQ(found, rank < rows * columns ? rank : MPI_UNDEFINED);
    CHECK_EQ(grid == MPI_COMM_NULL, found == MPI_UNDEFINED);
    if (grid == MPI_COMM_NULL)
        return;
    grid = replace_by_copy(grid, MPI_CART);
    MPI_Cart_get(grid, 2, got[0], got[1], got[2]);
    for (int d = 0; d < 2; d++) {
        int stride = d ? 1 : columns, source, destination;
        CHECK(got[0][d] == dims[d] && got[1][d] == periods[d]);
        CHECK_EQ(got[2][d], rank / stride % dims[d]);
        got[2][d] -= periods[d] * 2 * dims[d];
        MPI_Cart_shift(grid, d, steps, &source, &destination);
        CHECK_EQ(source, shifted(-steps, dims[d], stride, periods[d]));
        CHECK_EQ(destination, shifted(steps, dims[d], stride, periods[d]));
    }
    MPI_Cart_rank(grid, got[2], &found);
    CHECK_EQ(found, rank);
    check_slice(grid, rows * columns, columns, remain);
    MPI_Comm_free(&grid);
}

static void random_graph(void)
{
    int nodes = draw(size + 1), index[MOST_RANKS], edges[3 * MOST_RANKS], count = 0;
    for (int node = 0; node < nodes; index[node++] = count)
        for (int degree = draw(4); degree > 0; degree--)
            edges[count++] = draw(nodes);
    MPI_Comm graph;
    MPI_Graph_create(WORLD, nodes, index, edges, 0, &graph);
    CHECK_EQ(graph == MPI_COMM_NULL, rank >= nodes);
    if (graph == MPI_COMM_NULL)
        return;
    graph = replace_by_copy(graph, MPI_GRAPH);
    int got_nodes, got_count, got_index[MOST_RANKS], got_edges[3 * MOST_RANKS];
    MPI_Graphdims_get(graph, &got_nodes, &got_count);
    CHECK(got_nodes == nodes && got_count == count);
    MPI_Graph_get(graph, nodes, count, got_index, got_edges);
    CHECK(!memcmp(got_index, index, nodes * sizeof(int)) &&
          !memcmp(got_edges, edges, count * sizeof(int)));
    for (int node = 0, first = 0; node < nodes; first = index[node++]) {
        MPI_Graph_neighbors_count(graph, node, &got_count);
        CHECK_EQ(got_count, index[node] - first);
        MPI_Graph_neighbors(graph, node, 3, got_edges);
        CHECK(!memcmp(got_edges, edges + first, got_count * sizeof(int)));
    }
    MPI_Comm_free(&graph);
}

/* Any rank may name any edge. An edge's weight is its number, so that it can be recognised. */
static void random_distributed_graph(void)
{
    int count = draw(MOST_RANKS), from[MOST_RANKS], to[MOST_RANKS], ones[MOST_RANKS];
    struct list sources = {0}, destinations = {0}, weights = {0};
    int in_edges = 0, out_edges = 0; /* a bit for each */
    for (int edge = 0; edge < count; edge++) {
        from[edge] = draw(size), to[edge] = draw(size), ones[edge] = 1;
        in_edges |= (to[edge] == rank) << edge;
        out_edges |= (from[edge] == rank) << edge;
        if (draw(size) == rank) {
            append(&sources, from[edge]);
            append(&destinations, to[edge]);
            append(&weights, edge);
        }
    }
    MPI_Comm graph;
    MPI_Dist_graph_create(WORLD, sources.count, sources.items, ones, destinations.items,
                          weights.count ? weights.items : MPI_WEIGHTS_EMPTY, MPI_INFO_NULL, 1,
                          &graph);
    graph = replace_by_copy(graph, MPI_DIST_GRAPH);

    int weighted, in_weights[MOST_RANKS], out_weights[MOST_RANKS], arrived[MOST_RANKS];
    MPI_Dist_graph_neighbors_count(graph, &sources.count, &destinations.count, &weighted);
    CHECK(weighted);
    MPI_Dist_graph_neighbors(graph, MOST_RANKS, sources.items, in_weights, MOST_RANKS,
                             destinations.items, out_weights);
    MPI_Neighbor_alltoall(out_weights, 1, MPI_INT, arrived, 1, MPI_INT, graph);
    for (int i = 0; i < sources.count; i++) {
        CHECK_EQ(sources.items[i], from[in_weights[i]]);
        CHECK_EQ(arrived[i], in_weights[i]);
        in_edges -= 1 << in_weights[i];
    }
    for (int i = 0; i < destinations.count; i++) {
        CHECK_EQ(destinations.items[i], to[out_weights[i]]);
        out_edges -= 1 << out_weights[i];
    }
    CHECK(in_edges == 0 && out_edges == 0);
    MPI_Comm_free(&graph);
}

int main(void)
{
    start();
    dims_are_even();
    for (int trial = 0; trial < 100; trial++) {
        random_grid();
        random_graph();
        random_distributed_graph();
    }
    return MPI_Finalize();
}
