package mpi;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The function of an Op: inOut[i] = in[i] op inOut[i]. Override either form of call. */
public abstract class UserFunction {
    public void call(Object inVec, Object inOutVec, int count, Datatype type) {
        throw new MPIException(MPI.ERR_OP,
                               getClass().getName() + " overrides neither form of call");
    }

    /** Unless overridden, copies the data to arrays for the other form. */
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
        int length = in.capacity() / type.element.size;
        Object left = Array.newInstance(type.element.type, length);
        Object right = Array.newInstance(type.element.type, length);
        if (!in.isDirect() || !inOut.isDirect() || inOut.capacity() != in.capacity() ||
            span(count, type) > (long)length * type.element.size)
            throw new MPIException(MPI.ERR_BUFFER,
                                   "the operands must be direct buffers of whole elements");
        Native.copy(left, 0, Native.addressOf(in), count, type.kept, Long.MAX_VALUE, true);
        Native.copy(right, 0, Native.addressOf(inOut), count, type.kept, Long.MAX_VALUE, true);
        call(left, right, count, type);
        Native.copy(right, 0, Native.addressOf(inOut), count, type.kept, Long.MAX_VALUE, false);
    }

    private static long span(int count, Datatype type) {
        if (type.trueLb < 0 || type.extent < 0)
            throw new MPIException(
                MPI.ERR_TYPE,
                "a UserFunction cannot index a datatype that reaches below its buffer's start");
        return type.times(count - 1) + type.trueLb + type.trueExtent;
    }

    void apply(long in, long inOut, int count, Datatype type) {
        long bytes = span(count, type);
        if (count > 0)
            call(Native.wrap(in, bytes).order(ByteOrder.nativeOrder()),
                 Native.wrap(inOut, bytes).order(ByteOrder.nativeOrder()), count, type);
    }
}
