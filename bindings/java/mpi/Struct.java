package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Describes records in a ByteBuffer. Each add method appends a field, and gives its offset. */
public abstract class Struct {
    /** A field or a gap. Each starts where the one before it ends, so a record is its last span. */
    private static final class Span {
        final Span before;
        final Datatype type; /* null for a gap */
        final int items, end;
        final int fields; /* up to and including this span */

        Span() {
            before = null;
            type = null;
            items = end = fields = 0;
        }

        Span(Span before, Datatype type, int items, long bytesEach) {
            this.before = before;
            this.type = type;
            this.items = items;
            end = before.end + (int)(items * bytesEach);
            fields = before.fields + (type == null ? 0 : 1);
        }
    }

    private Span last = new Span();
    private Datatype type;

    protected abstract Data newData();

    public final int getExtent() { return last.end; }

    /** The committed datatype of one record. */
    public final Datatype getType() {
        if (type != null)
            return type;
        int[] lengths = new int[last.fields], displs = new int[last.fields];
        Datatype[] types = new Datatype[last.fields];
        for (Span span = last; span.fields > 0; span = span.before) {
            if (span.type != null) {
                lengths[span.fields - 1] = span.items;
                displs[span.fields - 1] = span.before.end;
                types[span.fields - 1] = span.type;
            }
        }
        Datatype padded = Datatype.createStruct(lengths, displs, types);
        type = Datatype.createResized(padded, 0, getExtent());
        padded.free();
        type.commit();
        return type;
    }

    public final <T extends Data> T getData(ByteBuffer buffer) { return getData(buffer, 0); }
    public final <T extends Data> T getData(ByteBuffer buffer, int index) {
        return newData().becomeItem(index, buffer, 0);
    }
    public final <T extends Data> T getData(byte[] array) { return getData(array, 0); }

    public final <T extends Data> T getData(byte[] array, int index) {
        return getData(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), index);
    }

    /** Leaves a gap, so that the next field is at this offset. */
    public final Struct setOffset(int offset) {
        if (offset < last.end)
            throw new MPIException(MPI.ERR_ARG, "offset is " + offset +
                                                    ", but the fields so far end at " + last.end);
        last = new Span(last, null, offset - last.end, 1);
        return this;
    }

    /** Works before MPI.Init too, when a predefined datatype has no extent yet. */
    private int addPrimitives(Datatype primitive, int length) {
        last = new Span(last, primitive, length, primitive.element.size);
        return last.before.end;
    }

    public final int addData(Datatype fieldType) { return addData(fieldType, 1); }
    public final int addData(Datatype fieldType, int length) {
        last = new Span(last, fieldType, length, fieldType.extent);
        return last.before.end;
    }
    public final int addStruct(Struct inner) { return addStruct(inner, 1); }
    public final int addStruct(Struct inner, int length) {
        return addData(inner.getType(), length);
    }
    public final int addByte() { return addByte(1); }
    public final int addByte(int length) { return addPrimitives(MPI.BYTE, length); }
    public final int addChar() { return addChar(1); }
    public final int addChar(int length) { return addPrimitives(MPI.CHAR, length); }
    public final int addShort() { return addShort(1); }
    public final int addShort(int length) { return addPrimitives(MPI.SHORT, length); }
    public final int addInt() { return addInt(1); }
    public final int addInt(int length) { return addPrimitives(MPI.INT, length); }
    public final int addLong() { return addLong(1); }
    public final int addLong(int length) { return addPrimitives(MPI.LONG, length); }
    public final int addFloat() { return addFloat(1); }
    public final int addFloat(int length) { return addPrimitives(MPI.FLOAT, length); }
    public final int addDouble() { return addDouble(1); }
    public final int addDouble(int length) { return addPrimitives(MPI.DOUBLE, length); }

    /** One record. A subclass names its fields. */
    public abstract class Data {
        private ByteBuffer buffer;
        private int offset;

        /** Every record is an item of an array of its kind, which begins at `start`. */
        @SuppressWarnings("unchecked")
        private <D> D becomeItem(int index, ByteBuffer memory, int start) {
            buffer = memory;
            offset = start + index * getExtent();
            return (D)this;
        }

        protected final <S extends Struct, D extends Data> D getData(S inner, int field) {
            return getData(inner, field, 0);
        }

        protected final <S extends Struct, D extends Data> D getData(S inner, int field,
                                                                     int index) {
            return inner.newData().becomeItem(index, buffer, offset + field);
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
