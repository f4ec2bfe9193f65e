package mpi;

import java.net.URI;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import java.util.Arrays;

/** The methods of native.c, and what it calls back. The MPI calls are in the generated Calls. */
final class Native {
    static {
        /* The address has the form "jar:file:/folder/mpi.jar!/mpi/Native.class". */
        String address = Native.class.getResource("Native.class").toString();
        URI jar = URI.create(address.substring("jar:".length(), address.lastIndexOf('!')));
        System.load(Paths.get(jar).resolveSibling("libmpi_java.so").toString());
    }

    private Native() {}

    /** Calling any method runs the block above. */
    static void load() {}

    static native void init();
    static native void finish();
    static native void abort(long comm, int code);

    private static native long malloc(long bytes);
    static native void free(long address);
    static native long addressOf(Buffer direct);
    static native ByteBuffer wrap(long address, long bytes);

    /** Copies at most {@code bytes} bytes of typed data. The caller has checked the bounds. */
    static native void copy(Object array, long offset, long address, long count, long datatype,
                            long bytes, boolean intoArray);

    static native long bytesIn(int[] status);
    static native long makeParcel(byte[] bytes, int readers);
    static native void takeParcel(long parcel, byte[] bytes);
    static native long createOp(Object function, boolean commute);

    static native int createKeyval(int kind);
    static native void setAttribute(int kind, long handle, int keyval, Object value);
    static native Object getAttribute(int kind, long handle, int keyval, boolean holdsObject);

    static long allocate(long bytes) {
        long address = malloc(Math.max(bytes, 1));
        if (address == 0)
            throw new MPIException(MPI.ERR_NO_MEM, "no memory for a copy of " + bytes + " bytes");
        return address;
    }

    static byte[] toC(String text) {
        if (text == null)
            return null;
        if (text.indexOf('\0') >= 0)
            throw new MPIException(MPI.ERR_ARG, "a string for MPI cannot hold a null character");
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return Arrays.copyOf(bytes, bytes.length + 1);
    }

    static String fromC(byte[] bytes) {
        int length = 0;
        while (length < bytes.length && bytes[length] != 0)
            length++;
        return new String(bytes, 0, length, StandardCharsets.UTF_8);
    }

    static int[] toC(boolean[] flags) {
        int[] numbers = new int[flags.length];
        for (int i = 0; i < flags.length; i++)
            numbers[i] = flags[i] ? 1 : 0;
        return numbers;
    }

    /** C would read or write past the end of an array that is too short. */
    static int[] atLeast(int length, int[] array, String name) {
        if (array == null || array.length < length)
            throw new MPIException(
                MPI.ERR_ARG, name +
                                 (array == null ? " is null" : " has " + array.length + " items") +
                                 ", but needs " + length);
        return array;
    }

    private static void raise(int code, int errorClass, String message) {
        throw new MPIException(code, errorClass, message);
    }

    private static void apply(Object function, long in, long inOut, int count, long datatype) {
        ((UserFunction)function).apply(in, inOut, count, Datatype.withHandle(datatype));
    }
}
