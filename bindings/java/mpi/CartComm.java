package mpi;

import static mpi.Calls.*;

/** A communicator whose ranks form a grid. Every one is a Cartcomm too, for the other dialect. */
public abstract class CartComm extends Intracomm {
    CartComm(long handle) { super(handle); }

    @Override
    Comm sibling(long newHandle) {
        return new Cartcomm(newHandle);
    }

    @Override
    public CartComm dup() {
        return (CartComm)super.dup();
    }

    @Override
    public CartComm iDup() {
        return (CartComm)super.iDup();
    }

    @Override
    public CartComm dupWithInfo(Info info) {
        return (CartComm)super.dupWithInfo(info);
    }

    @Override
    public CartComm clone() {
        return dup();
    }

    private int dimensions() { return MPI_Cartdim_get(handle); }

    @Override
    int sources() {
        return 2 * dimensions();
    }

    public final CartParms getTopo() {
        int count = dimensions();
        int[] dims = new int[count], periods = new int[count], coords = new int[count];
        MPI_Cart_get(handle, count, dims, periods, coords);
        return new CartParms(dims, periods, coords);
    }

    public final int getRank(int[] coords) {
        return MPI_Cart_rank(handle, Native.atLeast(dimensions(), coords, "coords"));
    }

    public final int[] getCoords(int rank) {
        int[] coords = new int[dimensions()];
        MPI_Cart_coords(handle, rank, coords.length, coords);
        return coords;
    }

    public final ShiftParms shift(int direction, int disp) {
        long[] ranks = MPI_Cart_shift(handle, direction, disp);
        return new ShiftParms((int)ranks[0], (int)ranks[1]);
    }

    public final CartComm sub(boolean[] remainDims) {
        return new Cartcomm(MPI_Cart_sub(
            handle, Native.atLeast(dimensions(), Native.toC(remainDims), "remainDims")));
    }

    public final int map(int[] dims, boolean[] periods) {
        return MPI_Cart_map(handle, dims.length, dims,
                            Native.atLeast(dims.length, Native.toC(periods), "periods"));
    }

    public static void createDims(int nodes, int[] dims) {
        MPI_Dims_create(nodes, dims.length, dims);
    }
}
