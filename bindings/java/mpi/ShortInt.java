package mpi;

/** The layout of MPI.SHORT_INT, for MINLOC and MAXLOC. */
public final class ShortInt extends Struct {
    private final int value = addShort(), index = setOffset(4).addInt();

    ShortInt() {}

    @Override
    protected Data newData() {
        return new Data();
    }

    public final class Data extends Struct.Data {
        public short getValue() { return getShort(value); }
        public int getIndex() { return getInt(index); }
        public void putValue(short number) { putShort(value, number); }
        public void putIndex(int number) { putInt(index, number); }
    }
}
