package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** One number in a buffer of MPI.FLOAT_COMPLEX. An index counts complex numbers. */
public final class FloatComplex {
    private final FloatBuffer parts;

    private FloatComplex(FloatBuffer parts) { this.parts = parts; }

    public static FloatComplex get(FloatBuffer buffer, int index) {
        return new FloatComplex(MPI.slice(buffer, 2 * index));
    }
    public static FloatComplex get(float[] array, int index) {
        return get(FloatBuffer.wrap(array), index);
    }
    public static FloatComplex get(ByteBuffer buffer, int index) {
        return get(MPI.slice(buffer, 0).asFloatBuffer(), index);
    }
    public static FloatComplex get(FloatBuffer buffer) { return get(buffer, 0); }
    public static FloatComplex get(float[] array) { return get(array, 0); }
    public static FloatComplex get(ByteBuffer buffer) { return get(buffer, 0); }

    public float getReal() { return parts.get(0); }
    public float getImag() { return parts.get(1); }
    public void putReal(float real) { parts.put(0, real); }
    public void putImag(float imag) { parts.put(1, imag); }
    public FloatBuffer getBuffer() { return parts; }
}
