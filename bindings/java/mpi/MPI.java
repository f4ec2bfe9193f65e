package mpi;

import static mpi.Calls.*;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Starting and ending, the predefined objects, and buffers. It has mpi.h's numbers, less "MPI_".
 */
public final class MPI extends Constants {
    private static final Map<Datatype, Long> named = new IdentityHashMap<>();

    public static final Intracomm COMM_WORLD = new Intracomm(MPI_COMM_WORLD);
    public static final Intracomm COMM_SELF = new Intracomm(MPI_COMM_SELF);
    public static final Intracomm COMM_NULL = new Intracomm(MPI_COMM_NULL);
    public static final Group GROUP_EMPTY = new Group(MPI_GROUP_EMPTY);
    public static final Group GROUP_NULL = new Group(MPI_GROUP_NULL);
    public static final Status EMPTY_STATUS = new Status();
    public static final Request REQUEST_NULL = new Request(MPI_REQUEST_NULL, null);
    public static final Info INFO_NULL = new Info(MPI_INFO_NULL), INFO_ENV = new Info(MPI_INFO_ENV);
    public static final Errhandler ERRORS_RETURN = new Errhandler(MPI_ERRORS_RETURN);
    public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(MPI_ERRORS_ARE_FATAL);
    public static final Errhandler ERRORS_ABORT = new Errhandler(MPI_ERRORS_ABORT);

    public static final Datatype BYTE = named(Element.BYTE, MPI_BYTE);
    public static final Datatype PACKED = named(Element.BYTE, MPI_PACKED);
    public static final Datatype CHAR = named(Element.CHAR, MPI_UINT16_T);
    public static final Datatype SHORT = named(Element.SHORT, MPI_SHORT);
    public static final Datatype BOOLEAN = named(Element.BOOLEAN, MPI_C_BOOL);
    public static final Datatype INT = named(Element.INT, MPI_INT);
    public static final Datatype LONG = named(Element.LONG, MPI_LONG);
    public static final Datatype FLOAT = named(Element.FLOAT, MPI_FLOAT);
    public static final Datatype DOUBLE = named(Element.DOUBLE, MPI_DOUBLE);
    public static final Datatype FLOAT_COMPLEX = named(Element.FLOAT, MPI_C_FLOAT_COMPLEX);
    public static final Datatype DOUBLE_COMPLEX = named(Element.DOUBLE, MPI_C_DOUBLE_COMPLEX);
    public static final Datatype INT2 = named(Element.INT, MPI_2INT);
    public static final Datatype FLOAT2 = named(Element.FLOAT, MPI_2REAL);
    public static final Datatype DOUBLE2 = named(Element.DOUBLE, MPI_2DOUBLE_PRECISION);
    public static final Datatype SHORT_INT = named(Element.BYTE, MPI_SHORT_INT);
    public static final Datatype LONG_INT = named(Element.BYTE, MPI_LONG_INT);
    public static final Datatype FLOAT_INT = named(Element.BYTE, MPI_FLOAT_INT);
    public static final Datatype DOUBLE_INT = named(Element.BYTE, MPI_DOUBLE_INT);
    public static final Datatype SHORT2 = new Datatype(Element.SHORT);
    public static final Datatype LONG2 = new Datatype(Element.LONG);
    public static final Datatype OBJECT = new Datatype(Element.OBJECT);
    public static final Datatype DATATYPE_NULL = new Datatype(Element.BYTE);

    /** Markers for Datatype.Struct. */
    public static final Datatype LB = new Datatype(Element.BYTE), UB = new Datatype(Element.BYTE);

    public static final long DISPLACEMENT_CURRENT = -1;

    public static final Op MAX = new Op(MPI_MAX), MIN = new Op(MPI_MIN);
    public static final Op SUM = new Op(MPI_SUM), PROD = new Op(MPI_PROD);
    public static final Op LAND = new Op(MPI_LAND), BAND = new Op(MPI_BAND);
    public static final Op LOR = new Op(MPI_LOR), BOR = new Op(MPI_BOR);
    public static final Op LXOR = new Op(MPI_LXOR), BXOR = new Op(MPI_BXOR);
    public static final Op MINLOC = new Op(MPI_MINLOC), MAXLOC = new Op(MPI_MAXLOC);
    public static final Op REPLACE = new Op(MPI_REPLACE), NO_OP = new Op(MPI_NO_OP);

    public static final Int2 int2 = new Int2();
    public static final ShortInt shortInt = new ShortInt();
    public static final LongInt longInt = new LongInt();
    public static final FloatInt floatInt = new FloatInt();
    public static final DoubleInt doubleInt = new DoubleInt();

    private static byte[] attached; /* stands for the native memory that buffered sends use */

    private MPI() {}

    private static Datatype named(Element element, long handle) {
        Datatype type = new Datatype(element);
        named.put(type, handle);
        return type;
    }

    private static void define(Datatype type, String name, int count, long old) {
        type.define(MPI_Type_commit(MPI_Type_contiguous(count, old)));
        type.setName(name);
    }

    public static String[] Init(String[] args) {
        InitThread(args, THREAD_MULTIPLE);
        return args;
    }

    /** Every level is provided. */
    public static int InitThread(String[] args, int required) {
        if (isInitialized())
            throw new MPIException("MPI.Init may be called only once");
        Native.init();
        COMM_WORLD.setErrhandler(ERRORS_RETURN);
        COMM_SELF.setErrhandler(ERRORS_RETURN);
        for (Map.Entry<Datatype, Long> entry : named.entrySet())
            entry.getKey().define(entry.getValue());
        define(SHORT2, "MPI.SHORT2", 2, MPI_SHORT);
        define(LONG2, "MPI.LONG2", 2, MPI_LONG);
        define(OBJECT, "MPI.OBJECT", Tickets.WORDS, MPI_UINT64_T);
        return queryThread();
    }

    public static void Finalize() {
        Request.freeOrphans();
        if (isInitialized() && !isFinalized())
            for (Datatype type : new Datatype[] {SHORT2, LONG2, OBJECT})
                type.handle = MPI_Type_free(type.handle);
        Native.finish();
    }

    public static boolean isInitialized() { return MPI_Initialized(); }
    public static boolean isFinalized() { return MPI_Finalized(); }
    public static int queryThread() { return MPI_Query_thread(); }
    public static boolean isThreadMain() { return MPI_Is_thread_main(); }
    public static double wtime() { return MPI_Wtime(); }
    public static double wtick() { return MPI_Wtick(); }

    public static Version getVersion() {
        long[] numbers = MPI_Get_version();
        return new Version((int)numbers[0], (int)numbers[1]);
    }

    public static String getLibVersion() {
        byte[] text = new byte[MAX_LIBRARY_VERSION_STRING];
        MPI_Get_library_version(text);
        return Native.fromC(text);
    }

    public static String getProcessorName() {
        byte[] name = new byte[MAX_PROCESSOR_NAME];
        MPI_Get_processor_name(name);
        return Native.fromC(name);
    }

    public static void attachBuffer(byte[] buffer) {
        long memory = Native.allocate(buffer.length);
        try {
            MPI_Buffer_attach(memory, buffer.length);
        } catch (MPIException error) {
            Native.free(memory);
            throw error;
        }
        attached = buffer;
    }

    public static byte[] detachBuffer() {
        byte[] buffer = attached;
        Native.free(MPI_Buffer_detach()[0]);
        attached = null;
        return buffer;
    }

    /** For the displacements of a dynamic window. */
    public static long getAddress(Buffer direct) {
        if (!direct.isDirect())
            throw new MPIException(ERR_BUFFER,
                                   "the buffer must be direct; use MPI.newByteBuffer or its like");
        return Native.addressOf(direct);
    }

    private static ByteBuffer direct(int capacity, int size) {
        return ByteBuffer.allocateDirect(Math.multiplyExact(capacity, size))
            .order(ByteOrder.nativeOrder());
    }

    public static ByteBuffer newByteBuffer(int capacity) { return direct(capacity, 1); }
    public static CharBuffer newCharBuffer(int capacity) {
        return direct(capacity, Character.BYTES).asCharBuffer();
    }
    public static ShortBuffer newShortBuffer(int capacity) {
        return direct(capacity, Short.BYTES).asShortBuffer();
    }
    public static IntBuffer newIntBuffer(int capacity) {
        return direct(capacity, Integer.BYTES).asIntBuffer();
    }
    public static LongBuffer newLongBuffer(int capacity) {
        return direct(capacity, Long.BYTES).asLongBuffer();
    }
    public static FloatBuffer newFloatBuffer(int capacity) {
        return direct(capacity, Float.BYTES).asFloatBuffer();
    }
    public static DoubleBuffer newDoubleBuffer(int capacity) {
        return direct(capacity, Double.BYTES).asDoubleBuffer();
    }

    /* A buffer that shares the elements from an offset on. */

    public static ByteBuffer slice(ByteBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice().order(buf.order());
    }
    public static CharBuffer slice(CharBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice();
    }
    public static ShortBuffer slice(ShortBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice();
    }
    public static IntBuffer slice(IntBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice();
    }
    public static LongBuffer slice(LongBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice();
    }
    public static FloatBuffer slice(FloatBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice();
    }
    public static DoubleBuffer slice(DoubleBuffer buf, int offset) {
        return buf.duplicate().clear().position(offset).slice();
    }

    public static ByteBuffer slice(byte[] array, int offset) {
        return slice(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), offset);
    }
    public static CharBuffer slice(char[] array, int offset) {
        return slice(CharBuffer.wrap(array), offset);
    }
    public static ShortBuffer slice(short[] array, int offset) {
        return slice(ShortBuffer.wrap(array), offset);
    }
    public static IntBuffer slice(int[] array, int offset) {
        return slice(IntBuffer.wrap(array), offset);
    }
    public static LongBuffer slice(long[] array, int offset) {
        return slice(LongBuffer.wrap(array), offset);
    }
    public static FloatBuffer slice(float[] array, int offset) {
        return slice(FloatBuffer.wrap(array), offset);
    }
    public static DoubleBuffer slice(double[] array, int offset) {
        return slice(DoubleBuffer.wrap(array), offset);
    }

    /* The mpiJava dialect. */

    public static double Wtime() { return wtime(); }
    public static double Wtick() { return wtick(); }
    public static boolean Initialized() { return isInitialized(); }
    public static boolean Finalized() { return isFinalized(); }
    public static int initThread(int required, int argc, String[] argv) {
        return InitThread(argv, required);
    }
    public static String Get_processor_name() { return getProcessorName(); }
    public static void Buffer_attach(byte[] buffer) { attachBuffer(buffer); }
    public static void Buffer_attach(ByteBuffer buffer) {
        attachBuffer(new byte[buffer.capacity()]);
    }
    public static byte[] Buffer_detach() { return detachBuffer(); }
}
