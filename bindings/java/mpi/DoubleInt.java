package mpi;

/** The layout of MPI.DOUBLE_INT, for MINLOC and MAXLOC. */
public final class DoubleInt extends Struct {
    private final int value = addDouble(), index = addInt();

    DoubleInt() { setOffset(16); }

    @Override
    protected Data newData() {
        return new Data();
    }

    public final class Data extends Struct.Data {
        public double getValue() { return getDouble(value); }
        public int getIndex() { return getInt(index); }
        public void putValue(double number) { putDouble(value, number); }
        public void putIndex(int number) { putInt(index, number); }
    }
}
