package mpi;

import static mpi.Calls.*;

import mpi.Region.Use;

/** The part of Comm that reduces. An in-place form has one buffer. */
abstract class Reductions extends Collectives {
    private enum Span { ALL, INCLUSIVE, EXCLUSIVE }

    Reductions(long handle) { super(handle); }

    private Request reduce(int mode, Object sendbuf, Object recvbuf, int count, Datatype type,
                           Op op, int root) {
        long operator = op.handleFor(type);
        try (Transfer t = new Transfer(mode)) {
            long in = isRoot(root) ? t.fill(recvbuf, count, type) : 0;
            long out = isLeaf(root) ? own(t, sendbuf, count, type, Use.SEND) : 0;
            return t.end(
                MPI_Reduce(mode, out, in, count, type.handleFor(op), operator, root, handle));
        }
    }

    public final void reduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op,
                             int root) {
        reduce(BLOCKING, sendbuf, recvbuf, count, type, op, root);
    }

    public final Request iReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op,
                                 int root) {
        return reduce(NONBLOCKING, sendbuf, recvbuf, count, type, op, root);
    }

    public final void reduce(Object buf, int count, Datatype type, Op op, int root) {
        reduce(BLOCKING, isRoot(root) ? IN_PLACE : buf, buf, count, type, op, root);
    }

    public final Request iReduce(Object buf, int count, Datatype type, Op op, int root) {
        return reduce(NONBLOCKING, isRoot(root) ? IN_PLACE : buf, buf, count, type, op, root);
    }

    /** Each rank gets the result over a span of the ranks. */
    private Request fold(int mode, Span span, Object sendbuf, Object recvbuf, int count,
                         Datatype type, Op op) {
        long operator = op.handleFor(type), datatype = type.handleFor(op);
        try (Transfer t = new Transfer(mode)) {
            long in = t.fill(recvbuf, count, type), out = own(t, sendbuf, count, type, Use.SEND);
            if (span == Span.ALL)
                return t.end(MPI_Allreduce(mode, out, in, count, datatype, operator, handle));
            if (span == Span.INCLUSIVE)
                return t.end(MPI_Scan(mode, out, in, count, datatype, operator, handle));
            return t.end(MPI_Exscan(mode, out, in, count, datatype, operator, handle));
        }
    }

    public final void allReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) {
        fold(BLOCKING, Span.ALL, sendbuf, recvbuf, count, type, op);
    }

    public final Request iAllReduce(Object sendbuf, Object recvbuf, int count, Datatype type,
                                    Op op) {
        return fold(NONBLOCKING, Span.ALL, sendbuf, recvbuf, count, type, op);
    }

    public final void allReduce(Object buf, int count, Datatype type, Op op) {
        fold(BLOCKING, Span.ALL, IN_PLACE, buf, count, type, op);
    }

    public final Request iAllReduce(Object buf, int count, Datatype type, Op op) {
        return fold(NONBLOCKING, Span.ALL, IN_PLACE, buf, count, type, op);
    }

    public final void scan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) {
        fold(BLOCKING, Span.INCLUSIVE, sendbuf, recvbuf, count, type, op);
    }

    public final Request iScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) {
        return fold(NONBLOCKING, Span.INCLUSIVE, sendbuf, recvbuf, count, type, op);
    }

    public final void scan(Object buf, int count, Datatype type, Op op) {
        fold(BLOCKING, Span.INCLUSIVE, IN_PLACE, buf, count, type, op);
    }

    public final Request iScan(Object buf, int count, Datatype type, Op op) {
        return fold(NONBLOCKING, Span.INCLUSIVE, IN_PLACE, buf, count, type, op);
    }

    public final void exScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) {
        fold(BLOCKING, Span.EXCLUSIVE, sendbuf, recvbuf, count, type, op);
    }

    public final Request iExScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) {
        return fold(NONBLOCKING, Span.EXCLUSIVE, sendbuf, recvbuf, count, type, op);
    }

    public final void exScan(Object buf, int count, Datatype type, Op op) {
        fold(BLOCKING, Span.EXCLUSIVE, IN_PLACE, buf, count, type, op);
    }

    public final Request iExScan(Object buf, int count, Datatype type, Op op) {
        return fold(NONBLOCKING, Span.EXCLUSIVE, IN_PLACE, buf, count, type, op);
    }

    private Request reduceScatter(int mode, Object sendbuf, Object recvbuf, int[] counts,
                                  Datatype type, Op op) {
        int size = MPI_Comm_size(handle),
            mine = Native.atLeast(size, counts, "counts")[MPI_Comm_rank(handle)];
        long operator = op.handleFor(type), total = 0;
        for (int i = 0; i < size; i++)
            total += Math.max(counts[i], 0);
        try (Transfer t = new Transfer(mode)) {
            long in = t.fill(recvbuf, sendbuf == IN_PLACE ? total : mine, type);
            long out = own(t, sendbuf, total, type, Use.SEND);
            return t.end(
                MPI_Reduce_scatter(mode, out, in, counts, type.handleFor(op), operator, handle));
        }
    }

    public final void reduceScatter(Object sendbuf, Object recvbuf, int[] counts, Datatype type,
                                    Op op) {
        reduceScatter(BLOCKING, sendbuf, recvbuf, counts, type, op);
    }

    public final Request iReduceScatter(Object sendbuf, Object recvbuf, int[] counts, Datatype type,
                                        Op op) {
        return reduceScatter(NONBLOCKING, sendbuf, recvbuf, counts, type, op);
    }

    public final void reduceScatter(Object buf, int[] counts, Datatype type, Op op) {
        reduceScatter(BLOCKING, IN_PLACE, buf, counts, type, op);
    }

    public final Request iReduceScatter(Object buf, int[] counts, Datatype type, Op op) {
        return reduceScatter(NONBLOCKING, IN_PLACE, buf, counts, type, op);
    }

    private Request reduceScatterBlock(int mode, Object sendbuf, Object recvbuf, int count,
                                       Datatype type, Op op) {
        long operator = op.handleFor(type), total = (long)count * MPI_Comm_size(handle);
        try (Transfer t = new Transfer(mode)) {
            long in = t.fill(recvbuf, sendbuf == IN_PLACE ? total : count, type);
            long out = own(t, sendbuf, total, type, Use.SEND);
            return t.end(MPI_Reduce_scatter_block(mode, out, in, count, type.handleFor(op),
                                                  operator, handle));
        }
    }

    public final void reduceScatterBlock(Object sendbuf, Object recvbuf, int count, Datatype type,
                                         Op op) {
        reduceScatterBlock(BLOCKING, sendbuf, recvbuf, count, type, op);
    }

    public final Request iReduceScatterBlock(Object sendbuf, Object recvbuf, int count,
                                             Datatype type, Op op) {
        return reduceScatterBlock(NONBLOCKING, sendbuf, recvbuf, count, type, op);
    }

    public final void reduceScatterBlock(Object buf, int count, Datatype type, Op op) {
        reduceScatterBlock(BLOCKING, IN_PLACE, buf, count, type, op);
    }

    public final Request iReduceScatterBlock(Object buf, int count, Datatype type, Op op) {
        return reduceScatterBlock(NONBLOCKING, IN_PLACE, buf, count, type, op);
    }

    public static void reduceLocal(Object inBuf, Object inOutBuf, int count, Datatype type, Op op) {
        long operator = op.handleFor(type);
        try (Transfer t = new Transfer(BLOCKING)) {
            MPI_Reduce_local(t.send(inBuf, count, type), t.fill(inOutBuf, count, type), count,
                             type.handleFor(op), operator);
            t.store(null);
        }
    }
}
