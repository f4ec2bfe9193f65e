package mpi;

/** The layout of MPI.FLOAT_INT, for MINLOC and MAXLOC. */
public final class FloatInt extends Struct {
    private final int value = addFloat(), index = addInt();

    FloatInt() {}

    @Override
    protected Data newData() {
        return new Data();
    }

    public final class Data extends Struct.Data {
        public float getValue() { return getFloat(value); }
        public int getIndex() { return getInt(index); }
        public void putValue(float number) { putFloat(value, number); }
        public void putIndex(int number) { putInt(index, number); }
    }
}
