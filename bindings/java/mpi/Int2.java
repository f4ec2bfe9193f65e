package mpi;

/** The layout of MPI.INT2, for MINLOC and MAXLOC. */
public final class Int2 extends Struct {
    private final int value = addInt(), index = addInt();

    Int2() {}

    @Override
    protected Data newData() {
        return new Data();
    }

    public final class Data extends Struct.Data {
        public int getValue() { return getInt(value); }
        public int getIndex() { return getInt(index); }
        public void putValue(int number) { putInt(value, number); }
        public void putIndex(int number) { putInt(index, number); }
    }
}
