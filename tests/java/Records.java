import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import mpi.*;

/** Struct: where its fields lie, and how its records are read, written and sent. */
final class Records {
    /** Two items of every primitive type, with no padding. */
    static final class Pairs extends Struct {
        final int bytes = addByte(2), chars = addChar(2), shorts = addShort(2), ints = addInt(2),
                  longs = addLong(2), floats = addFloat(2), doubles = addDouble(2);

        @Override
        protected Data newData() {
            return new Data();
        }

        final class Data extends Struct.Data {
            void put(int index, int value) {
                putByte(bytes, index, (byte)value);
                putChar(chars, index, (char)value);
                putShort(shorts, index, (short)value);
                putInt(ints, index, value);
                putLong(longs, index, value);
                putFloat(floats, index, value);
                putDouble(doubles, index, value);
            }

            void check(int index, int value) {
                double[] all = {getByte(bytes, index),    getChar(chars, index),
                                getShort(shorts, index),  getInt(ints, index),
                                getLong(longs, index),    getFloat(floats, index),
                                getDouble(doubles, index)};
                for (double each : all)
                    Check.equal(each, (double)value);
            }
        }
    }

    /** Records within a record, with a gap after the first field and another at the end. */
    static final class Nest extends Struct {
        final int mark = addByte(), one = setOffset(8).addStruct(PAIRS), two = addStruct(PAIRS, 2);

        Nest() { setOffset(200); }

        @Override
        protected Data newData() {
            return new Data();
        }

        final class Data extends Struct.Data {
            Pairs.Data part(int index) {
                return index == 0 ? getData(PAIRS, one) : getData(PAIRS, two, index - 1);
            }
        }
    }

    static final class Blank extends Struct {
        @Override
        protected Data newData() {
            return new Data() {};
        }
    }

    static final Pairs PAIRS = new Pairs();

    static void beforeInit() {
        Check.equal(new int[] {PAIRS.bytes, PAIRS.chars, PAIRS.shorts, PAIRS.ints, PAIRS.longs,
                               PAIRS.floats, PAIRS.doubles, PAIRS.getExtent()},
                    new int[] {0, 2, 6, 10, 18, 34, 42, 58});
        Blank blank = new Blank();
        Check.equal(new int[] {blank.getExtent(), blank.addByte(), blank.addChar(),
                               blank.addShort(), blank.addInt(), blank.addLong(), blank.addFloat(),
                               blank.addDouble(), blank.addInt(0), blank.getExtent()},
                    new int[] {0, 0, 1, 3, 5, 9, 17, 21, 29, 29});
        Check.equal(blank.setOffset(29).setOffset(32).getExtent(), 32);
        Check.refused(MPI.ERR_ARG, "end at 32", () -> blank.setOffset(31));
    }

    static void datatypes() {
        Struct[] pairs = {MPI.int2, MPI.shortInt, MPI.longInt, MPI.floatInt, MPI.doubleInt};
        Datatype[] types = {MPI.INT2, MPI.SHORT_INT, MPI.LONG_INT, MPI.FLOAT_INT, MPI.DOUBLE_INT};
        for (int i = 0; i < pairs.length; i++) {
            Blank blank = new Blank();
            Check.equal(blank.addData(types[i]), 0);
            Check.equal(blank.getExtent(), pairs[i].getExtent());
        }

        Blank blank = new Blank();
        blank.addByte();
        Check.equal(blank.setOffset(2).addData(Datatype.createVector(2, 1, 2, MPI.BYTE), 2), 2);
        Datatype type = blank.setOffset(9).getType();
        Check.equal(new int[] {type.getExtent(), type.getSize()}, new int[] {9, 5});
        Check.equal(blank.getType() == type, true);
        byte[] sent = {0, 1, 2, 3, 4, 5, 6, 7, 8}, got = new byte[5];
        MPI.COMM_SELF.sendRecv(sent, 1, type, 0, 0, got, 5, MPI.BYTE, 0, 0);
        Check.equal(got, new byte[] {0, 2, 4, 5, 7});
    }

    static void nesting() {
        Nest nest = new Nest();
        Check.equal(new int[] {nest.mark, nest.one, nest.two, nest.getExtent()},
                    new int[] {0, 8, 66, 200});
        ByteBuffer sent = MPI.newByteBuffer(400).put(1, (byte)9).put(199, (byte)9);
        for (int i = 0; i < 12; i++)
            nest.<Nest.Data>getData(sent, i / 6).part(i / 2 % 3).put(i % 2, i + 1);
        Check.equal(sent.getInt(200 + 66 + 58 + 10 + 4), 12);

        byte[] got = new byte[400];
        MPI.COMM_SELF.sendRecv(sent, 2, nest.getType(), 0, 0, got, 2, nest.getType(), 0, 0);
        for (int i = 0; i < 12; i++)
            nest.<Nest.Data>getData(got, i / 6).part(i / 2 % 3).check(i % 2, i + 1);
        nest.<Nest.Data>getData(got).part(0).check(0, 1);
        Check.equal(got[1] + got[199], 0);
    }

    /** A record has its buffer's byte order, ignores its position, and is no copy. */
    static void views() {
        ByteBuffer buffer = ByteBuffer.allocate(16).order(ByteOrder.BIG_ENDIAN).position(3);
        Int2.Data first = MPI.int2.getData(buffer), second = MPI.int2.getData(buffer, 1);
        first.putValue(5);
        buffer.put(15, (byte)6);
        Check.equal(new int[] {buffer.get(3), second.getIndex(), buffer.position()},
                    new int[] {5, 6, 3});
    }

    public static void main(String[] args) {
        beforeInit();
        MPI.Init(args);
        datatypes();
        nesting();
        views();
        MPI.Finalize();
    }
}
