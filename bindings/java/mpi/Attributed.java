package mpi;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A communicator, datatype or window. An attribute is any object, which a duplicate shares. */
abstract class Attributed extends Handle {
    static final int COMM = 0, DATATYPE = 1, WIN = 2; /* enum chalk_kind */

    private static final Set<Integer> javaKeyvals = ConcurrentHashMap.newKeySet();
    private final int kind;

    Attributed(long handle, long nullHandle, int kind) {
        super(handle, nullHandle);
        this.kind = kind;
    }

    static int newKeyval(int kind) {
        int keyval = Native.createKeyval(kind);
        javaKeyvals.add(keyval);
        return keyval;
    }

    public void setAttr(int keyval, Object value) {
        Native.setAttribute(kind, pin(), keyval, value);
    }

    /** Null if it is not set. A predefined one is an Integer; an address or a huge size, a Long. */
    public Object getAttr(int keyval) {
        boolean holdsObject = javaKeyvals.contains(keyval);
        Object value = Native.getAttribute(kind, pin(), keyval, holdsObject);
        if (holdsObject || value == null)
            return value;
        long number = ((long[])value)[0];
        if (keyval == MPI.WIN_BASE || number != (int)number)
            return Long.valueOf(number);
        return Integer.valueOf((int)number);
    }
}
