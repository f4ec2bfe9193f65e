package mpi;

/** The mpiJava dialect's name and methods for a CartComm. */
public final class Cartcomm extends CartComm {
    Cartcomm(long handle) { super(handle); }

    public CartParms Get() { return getTopo(); }
    public int Rank(int[] coords) { return getRank(coords); }
    public int[] Coords(int rank) { return getCoords(rank); }
    public ShiftParms Shift(int direction, int disp) { return shift(direction, disp); }
    public Cartcomm Sub(boolean[] remainDims) { return (Cartcomm)sub(remainDims); }
    public int Map(int[] dims, boolean[] periods) { return map(dims, periods); }
    public static void Dims_create(int nodes, int[] dims) { createDims(nodes, dims); }

    public static int[] Dims_create(int nodes, int dimensions) {
        int[] dims = new int[dimensions];
        createDims(nodes, dims);
        return dims;
    }
}
