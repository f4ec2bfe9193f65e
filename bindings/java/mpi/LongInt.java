package mpi;

/** The layout of MPI.LONG_INT, for MINLOC and MAXLOC. */
public final class LongInt extends Struct {
    private final int value = addLong(), index = addInt();

    LongInt() { setOffset(16); }

    @Override
    protected Data newData() {
        return new Data();
    }

    public final class Data extends Struct.Data {
        public long getValue() { return getLong(value); }
        public int getIndex() { return getInt(index); }
        public void putValue(long number) { putLong(value, number); }
        public void putIndex(int number) { putInt(index, number); }
    }
}
