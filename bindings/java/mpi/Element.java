package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** What an array or a buffer holds, and what a datatype is made of. */
enum Element {
    BYTE(1, byte.class, ByteBuffer.class),
    INT(4, int.class, IntBuffer.class),
    DOUBLE(8, double.class, DoubleBuffer.class),
    CHAR(2, char.class, CharBuffer.class),
    LONG(8, long.class, LongBuffer.class),
    FLOAT(4, float.class, FloatBuffer.class),
    SHORT(2, short.class, ShortBuffer.class),
    BOOLEAN(1, boolean.class, null),
    OBJECT(Tickets.SIZE, Object.class, null);

    private static final Element[] ALL = values();

    final int size;
    final Class<?> type;
    private final Class<?> bufferClass;

    Element(int size, Class<?> type, Class<?> bufferClass) {
        this.size = size;
        this.type = type;
        this.bufferClass = bufferClass;
    }

    static Element of(Object data) {
        Class<?> component = data == null ? null : data.getClass().getComponentType();
        for (Element element : ALL)
            if (element.type == component ||
                (data instanceof Buffer && element.bufferClass != null &&
                 element.bufferClass.isInstance(data)))
                return element;
        if (component != null)
            return OBJECT;
        throw new MPIException(MPI.ERR_BUFFER,
                               "the buffer is " +
                                   (data == null ? "null" : "a " + data.getClass().getName()) +
                                   ", but must be an array or a java.nio buffer");
    }
}
