package mpi;

/** A rank's two partners in a shift along a grid. The mpiJava dialect reads the fields. */
public final class ShiftParms {
    public final int rank_source, rank_dest;

    ShiftParms(int source, int dest) {
        rank_source = source;
        rank_dest = dest;
    }

    public int getRankSource() { return rank_source; }
    public int getRankDest() { return rank_dest; }
}
