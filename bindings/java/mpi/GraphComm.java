package mpi;

import static mpi.Calls.*;

/** A communicator with a graph, whole or distributed. Every one is a Graphcomm too. */
public abstract class GraphComm extends Intracomm {
    GraphComm(long handle) { super(handle); }

    @Override
    Comm sibling(long newHandle) {
        return new Graphcomm(newHandle);
    }

    @Override
    public GraphComm dup() {
        return (GraphComm)super.dup();
    }

    @Override
    public GraphComm iDup() {
        return (GraphComm)super.iDup();
    }

    @Override
    public GraphComm dupWithInfo(Info info) {
        return (GraphComm)super.dupWithInfo(info);
    }

    @Override
    public GraphComm clone() {
        return dup();
    }

    private int degree(int side) {
        if (getTopology() == MPI.GRAPH)
            return MPI_Graph_neighbors_count(handle, getRank());
        return (int)MPI_Dist_graph_neighbors_count(handle)[side];
    }

    @Override
    int sources() {
        return degree(0);
    }

    @Override
    int destinations() {
        return degree(1);
    }

    static void checkEdges(int[] index, int[] edges) {
        for (int end : index)
            Native.atLeast(end, edges, "edges");
    }

    public final GraphParms getDims() {
        long[] counts = MPI_Graphdims_get(handle);
        int[] index = new int[(int)counts[0]], edges = new int[(int)counts[1]];
        MPI_Graph_get(handle, index.length, edges.length, index, edges);
        return new GraphParms(index, edges);
    }

    public final int[] getNeighbors(int rank) {
        int[] neighbors = new int[MPI_Graph_neighbors_count(handle, rank)];
        MPI_Graph_neighbors(handle, rank, neighbors.length, neighbors);
        return neighbors;
    }

    public final DistGraphNeighbors getDistGraphNeighbors() {
        long[] counts = MPI_Dist_graph_neighbors_count(handle);
        int in = (int)counts[0], out = (int)counts[1];
        DistGraphNeighbors found = new DistGraphNeighbors(in, out, counts[2] != 0);
        MPI_Dist_graph_neighbors(handle, in, found.sources, found.sourceWeights, out,
                                 found.destinations, found.destWeights);
        return found;
    }

    public final int map(int[] index, int[] edges) {
        checkEdges(index, edges);
        return MPI_Graph_map(handle, index.length, index, edges);
    }
}
