package mpi;

import static mpi.Calls.*;

import java.lang.reflect.Array;
import java.util.Objects;

/** A reduction operator. */
public final class Op extends Handle implements Freeable {
    final UserFunction function; /* null for a predefined one */
    private final boolean commute;
    private boolean unmade;
    private Dropped watcher;
    private Op onOtherPairs;

    Op(long handle) {
        super(handle, MPI_OP_NULL);
        function = null;
        commute = true;
    }

    /** It is made at its first use, so that it can be a static field that precedes MPI.Init. */
    public Op(UserFunction function, boolean commute) {
        super(0, MPI_OP_NULL);
        this.function = Objects.requireNonNull(function);
        this.commute = commute;
        unmade = true;
    }

    public boolean isCommutative() { return commute; }

    public synchronized void free() {
        Dropped.forget(watcher);
        handle = unmade ? MPI_OP_NULL : MPI_Op_free(handle);
        unmade = false;
    }

    @Override
    public boolean equals(Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }

    boolean isArithmetic() {
        return this == MPI.SUM || this == MPI.PROD || this == MPI.MIN || this == MPI.MAX;
    }

    synchronized long handleFor(Datatype type) {
        if (type == MPI.OBJECT)
            throw new MPIException(
                MPI.ERR_TYPE,
                "only Reduce, Allreduce and Scan, with a User_function, can reduce MPI.OBJECT");
        if ((this == MPI.MINLOC || this == MPI.MAXLOC) &&
            (type == MPI.SHORT2 || type == MPI.LONG2)) {
            if (onOtherPairs == null)
                onOtherPairs = new Op(new Locator(this == MPI.MINLOC ? -1 : 1), true);
            return onOtherPairs.handleFor(type);
        }
        if (unmade) {
            handle = Native.createOp(function, commute);
            watcher = Dropped.watch(this);
        }
        unmade = false;
        return function == null ? handle : pin();
    }

    /** MINLOC and MAXLOC for the two kinds of pair that C has no name for. */
    private static final class Locator extends UserFunction {
        private final int sign;

        Locator(int sign) { this.sign = sign; }

        @Override
        public void call(Object in, Object inOut, int count, Datatype type) {
            for (int i = 0; i < 2 * count; i += 2) {
                int order = sign * Long.compare(Array.getLong(in, i), Array.getLong(inOut, i));
                if (order > 0 ||
                    (order == 0 && Array.getLong(in, i + 1) < Array.getLong(inOut, i + 1)))
                    System.arraycopy(in, i, inOut, i, 2);
            }
        }
    }
}
