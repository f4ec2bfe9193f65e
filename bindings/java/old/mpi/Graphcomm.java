package mpi;

/** The mpiJava dialect's name and methods for a GraphComm. */
public final class Graphcomm extends GraphComm {
    Graphcomm(long handle) { super(handle); }

    public GraphParms Get() { return getDims(); }
    public int[] Neighbours(int rank) { return getNeighbors(rank); }
    public int Map(int[] index, int[] edges) { return map(index, edges); }
}
