/* The neighbourhood collectives, on grids and on graphs with repeated edges, in all forms. */
#include "trial.h"

#define MOST_EDGES 8
#define ROOM 40 /* integers for each neighbour */

/* `slots` says which of a source's blocks is meant for us. */
struct edges {
    int in, out;
    int sources[MOST_EDGES], slots[MOST_EDGES], destinations[MOST_EDGES];
};

static int rank, size;

static MPI_Comm make_grid(struct edges *edges)
{
    int dimensions = draw(4), sizes[3] = {0}, periodic[3] = {draw(2), draw(2), draw(2)};
    if (!dimensions && size > 1)
        dimensions = 1;
    MPI_Comm grid;
    MPI_Dims_create(size, dimensions, sizes);
    MPI_Cart_create(MPI_COMM_WORLD, dimensions, sizes, periodic, 0, &grid);
    edges->in = edges->out = 2 * dimensions;
    for (int i = 0; i < edges->in; i += 2)
        MPI_Cart_shift(grid, i / 2, 1, &edges->sources[i], &edges->sources[i + 1]);
    for (int i = 0; i < edges->in; i++) {
        edges->destinations[i] = edges->sources[i];
        edges->slots[i] = i ^ 1;
    }
    return grid;
}

static MPI_Comm make_graph(struct edges *edges)
{
    int degrees[MOST_RANKS] = {0};
    for (int count = draw(MOST_EDGES + 1); count > 0; count--) {
        int from = draw(size), to = draw(size), slot = degrees[from]++;
        if (from == rank)
            edges->destinations[edges->out++] = to;
        if (to == rank) {
            edges->slots[edges->in] = slot;
            edges->sources[edges->in++] = from;
        }
    }
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, edges->in, edges->sources, MPI_UNWEIGHTED,
                                   edges->out, edges->destinations, MPI_UNWEIGHTED, MPI_INFO_NULL,
                                   0, &graph);
    return graph;
}

enum kind {
    ALLGATHER,
    ALLTOALL,
    ALLGATHERV,
    ALLTOALLV,
    ALLTOALLW
};

// NOLINTNEXTLINE(readability-function-cognitive-complexity): a flat table of calls
static void call(enum kind kind, const int *out, const int *out_counts, int *in,
                 const int *in_counts, MPI_Comm comm)
{
    int places[MOST_EDGES];
    MPI_Aint byte_places[MOST_EDGES];
    MPI_Datatype types[MOST_EDGES];
    for (int i = 0; i < MOST_EDGES; i++) {
        places[i] = i * ROOM;
        byte_places[i] = places[i] * (MPI_Aint)sizeof(int);
        types[i] = MPI_INT;
    }
    if (kind == ALLGATHER)
        IN_FORM(MPI_Neighbor_allgather, MPI_Ineighbor_allgather_c, MPI_Neighbor_allgather_init, out,
                ROOM, MPI_INT, in, ROOM, MPI_INT, comm);
    else if (kind == ALLTOALL)
        IN_FORM(MPI_Neighbor_alltoall_c, MPI_Ineighbor_alltoall, MPI_Neighbor_alltoall_init, out,
                ROOM, MPI_INT, in, ROOM, MPI_INT, comm);
    else if (kind == ALLGATHERV)
        IN_FORM(MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv, MPI_Neighbor_allgatherv_init,
                out, out_counts[0], MPI_INT, in, in_counts, places, MPI_INT, comm);
    else if (kind == ALLTOALLV)
        IN_FORM(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, MPI_Neighbor_alltoallv_init, out,
                out_counts, places, MPI_INT, in, in_counts, places, MPI_INT, comm);
    else
        IN_FORM(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, MPI_Neighbor_alltoallw_init, out,
                out_counts, byte_places, types, in, in_counts, byte_places, types, comm);
}

static int count_of(enum kind kind, int source, int slot)
{
    return kind < ALLGATHERV ? ROOM : (source * 7 + slot * 11 + trial + ROOM) % ROOM;
}

static void exchange(const struct edges *edges, MPI_Comm comm, enum kind kind)
{
    int out[MOST_EDGES * ROOM], in[MOST_EDGES * ROOM];
    int out_counts[MOST_EDGES], in_counts[MOST_EDGES], slots[MOST_EDGES];
    for (int i = 0; i < MOST_EDGES; i++) {
        slots[i] = kind == ALLGATHER || kind == ALLGATHERV ? 0 : edges->slots[i];
        out_counts[i] = count_of(kind, rank, i);
        in_counts[i] = count_of(kind, edges->sources[i], slots[i]);
    }
    for (int i = 0; i < MOST_EDGES * ROOM; i++) {
        out[i] = rank * 1000 + i;
        in[i] = -1;
    }
    call(kind, out, out_counts, in, in_counts, comm);
    for (int i = 0; i < MOST_EDGES * ROOM; i++) {
        int edge = i / ROOM, source = edges->sources[edge];
        bool arrives = edge < edges->in && source != MPI_PROC_NULL && i % ROOM < in_counts[edge];
        CHECK_EQ(in[i], arrives ? source * 1000 + slots[edge] * ROOM + i % ROOM : -1);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (trial = 0; trial < 60; trial++) {
        struct edges edges = {0};
        MPI_Comm comm = trial % 2 ? make_grid(&edges) : make_graph(&edges);
        for (int kind = ALLGATHER; kind <= ALLTOALLW; kind++) {
            form = draw(3);
            exchange(&edges, comm, kind);
        }
        MPI_Comm_free(&comm);
    }
    MPI_Finalize();
}
