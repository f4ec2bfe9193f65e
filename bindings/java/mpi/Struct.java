package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Describes records in a ByteBuffer. Each add method appends a field, and gives its offset. */
public abstract class Struct {
    private final List<Region.Block> fields = new ArrayList<>();
    private int extent;
    private Datatype type;

    protected abstract Data newData();

    public final int getExtent() { return extent; }

    /** The committed datatype of one record. */
    public final Datatype getType() {
        if (type != null)
            return type;
        int[] lengths = new int[fields.size()], displs = new int[fields.size()];
        Datatype[] types = new Datatype[fields.size()];
        for (int i = 0; i < types.length; i++) {
            lengths[i] = (int)fields.get(i).count;
            displs[i] = (int)fields.get(i).displacement;
            types[i] = fields.get(i).type;
        }
        Datatype padded = Datatype.createStruct(lengths, displs, types);
        type = Datatype.createResized(padded, 0, extent);
        padded.free();
        type.commit();
        return type;
    }

    @SuppressWarnings("unchecked")
    private <T extends Data> T dataAt(ByteBuffer buffer, int offset) {
        Data data = newData();
        data.buffer = buffer;
        data.offset = offset;
        return (T)data;
    }

    public final <T extends Data> T getData(ByteBuffer buffer) { return dataAt(buffer, 0); }
    public final <T extends Data> T getData(ByteBuffer buffer, int index) {
        return dataAt(buffer, index * extent);
    }
    public final <T extends Data> T getData(byte[] array) { return getData(array, 0); }

    public final <T extends Data> T getData(byte[] array, int index) {
        return getData(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), index);
    }

    /** Leaves a gap, so that the next field is at this offset. */
    public final Struct setOffset(int offset) {
        if (offset < extent)
            throw new MPIException(MPI.ERR_ARG, "offset is " + offset +
                                                    ", but the fields so far end at " + extent);
        extent = offset;
        return this;
    }

    /** The size is given because a predefined datatype has none before MPI.Init. */
    private int add(Datatype fieldType, int size, int length) {
        int offset = extent;
        fields.add(new Region.Block(offset, length, fieldType));
        extent += size * length;
        return offset;
    }

    public final int addData(Datatype fieldType) { return addData(fieldType, 1); }
    public final int addData(Datatype fieldType, int length) {
        return add(fieldType, (int)fieldType.extent, length);
    }
    public final int addStruct(Struct inner) { return addStruct(inner, 1); }
    public final int addStruct(Struct inner, int length) {
        return addData(inner.getType(), length);
    }
    public final int addByte() { return addByte(1); }
    public final int addByte(int length) { return add(MPI.BYTE, Byte.BYTES, length); }
    public final int addChar() { return addChar(1); }
    public final int addChar(int length) { return add(MPI.CHAR, Character.BYTES, length); }
    public final int addShort() { return addShort(1); }
    public final int addShort(int length) { return add(MPI.SHORT, Short.BYTES, length); }
    public final int addInt() { return addInt(1); }
    public final int addInt(int length) { return add(MPI.INT, Integer.BYTES, length); }
    public final int addLong() { return addLong(1); }
    public final int addLong(int length) { return add(MPI.LONG, Long.BYTES, length); }
    public final int addFloat() { return addFloat(1); }
    public final int addFloat(int length) { return add(MPI.FLOAT, Float.BYTES, length); }
    public final int addDouble() { return addDouble(1); }
    public final int addDouble(int length) { return add(MPI.DOUBLE, Double.BYTES, length); }

    /** One record. A subclass names its fields. */
    public abstract class Data {
        private ByteBuffer buffer;
        private int offset;

        protected final <S extends Struct, D extends Data> D getData(S inner, int field) {
            return getData(inner, field, 0);
        }

        protected final <S extends Struct, D extends Data> D getData(S inner, int field,
                                                                     int index) {
            return ((Struct)inner).dataAt(buffer, offset + field + index * inner.getExtent());
        }

        protected final byte getByte(int field) { return buffer.get(offset + field); }
        protected final byte getByte(int field, int index) {
            return getByte(field + index * Byte.BYTES);
        }
        protected final void putByte(int field, byte value) { buffer.put(offset + field, value); }
        protected final void putByte(int field, int index, byte value) {
            putByte(field + index * Byte.BYTES, value);
        }

        protected final char getChar(int field) { return buffer.getChar(offset + field); }
        protected final char getChar(int field, int index) {
            return getChar(field + index * Character.BYTES);
        }
        protected final void putChar(int field, char value) {
            buffer.putChar(offset + field, value);
        }
        protected final void putChar(int field, int index, char value) {
            putChar(field + index * Character.BYTES, value);
        }

        protected final short getShort(int field) { return buffer.getShort(offset + field); }
        protected final short getShort(int field, int index) {
            return getShort(field + index * Short.BYTES);
        }
        protected final void putShort(int field, short value) {
            buffer.putShort(offset + field, value);
        }
        protected final void putShort(int field, int index, short value) {
            putShort(field + index * Short.BYTES, value);
        }

        protected final int getInt(int field) { return buffer.getInt(offset + field); }
        protected final int getInt(int field, int index) {
            return getInt(field + index * Integer.BYTES);
        }
        protected final void putInt(int field, int value) { buffer.putInt(offset + field, value); }
        protected final void putInt(int field, int index, int value) {
            putInt(field + index * Integer.BYTES, value);
        }

        protected final long getLong(int field) { return buffer.getLong(offset + field); }
        protected final long getLong(int field, int index) {
            return getLong(field + index * Long.BYTES);
        }
        protected final void putLong(int field, long value) {
            buffer.putLong(offset + field, value);
        }
        protected final void putLong(int field, int index, long value) {
            putLong(field + index * Long.BYTES, value);
        }

        protected final float getFloat(int field) { return buffer.getFloat(offset + field); }
        protected final float getFloat(int field, int index) {
            return getFloat(field + index * Float.BYTES);
        }
        protected final void putFloat(int field, float value) {
            buffer.putFloat(offset + field, value);
        }
        protected final void putFloat(int field, int index, float value) {
            putFloat(field + index * Float.BYTES, value);
        }

        protected final double getDouble(int field) { return buffer.getDouble(offset + field); }
        protected final double getDouble(int field, int index) {
            return getDouble(field + index * Double.BYTES);
        }
        protected final void putDouble(int field, double value) {
            buffer.putDouble(offset + field, value);
        }
        protected final void putDouble(int field, int index, double value) {
            putDouble(field + index * Double.BYTES, value);
        }
    }
}
