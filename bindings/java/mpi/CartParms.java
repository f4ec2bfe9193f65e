package mpi;

/** A grid's shape, and this rank's place in it. The mpiJava dialect reads the fields. */
public final class CartParms {
    public final int[] dims, coords;
    public final boolean[] periods;

    CartParms(int[] dims, int[] periodic, int[] coords) {
        this.dims = dims;
        this.coords = coords;
        periods = new boolean[dims.length];
        for (int i = 0; i < dims.length; i++)
            periods[i] = periodic[i] != 0;
    }

    public int getDimCount() { return dims.length; }
    public int getDim(int i) { return dims[i]; }
    public boolean getPeriod(int i) { return periods[i]; }
    public int getCoord(int i) { return coords[i]; }
}
