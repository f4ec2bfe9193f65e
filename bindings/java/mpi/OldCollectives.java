package mpi;

import java.util.Arrays;

/** The part of Comm that has the mpiJava dialect's collectives. */
abstract class OldCollectives extends Reductions {
    OldCollectives(long handle) { super(handle); }

    public final void Barrier() { barrier(); }

    public final void Bcast(Object buf, int offset, int count, Datatype type, int root) {
        bcast(at(buf, offset), count, type, root);
    }

    public final void Gather(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
                             Object recvbuf, int recvoffset, int recvcount, Datatype recvtype,
                             int root) {
        gather(at(sendbuf, sendoffset), sendcount, sendtype, at(recvbuf, recvoffset), recvcount,
               recvtype, root);
    }

    public final void Gatherv(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
                              Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls,
                              Datatype recvtype, int root) {
        gatherv(at(sendbuf, sendoffset), sendcount, sendtype, at(recvbuf, recvoffset), recvcounts,
                rdispls, recvtype, root);
    }

    public final void Scatter(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
                              Object recvbuf, int recvoffset, int recvcount, Datatype recvtype,
                              int root) {
        scatter(at(sendbuf, sendoffset), sendcount, sendtype, at(recvbuf, recvoffset), recvcount,
                recvtype, root);
    }

    public final void Scatterv(Object sendbuf, int sendoffset, int[] sendcounts, int[] sdispls,
                               Datatype sendtype, Object recvbuf, int recvoffset, int recvcount,
                               Datatype recvtype, int root) {
        scatterv(at(sendbuf, sendoffset), sendcounts, sdispls, sendtype, at(recvbuf, recvoffset),
                 recvcount, recvtype, root);
    }

    public final void Allgather(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
                                Object recvbuf, int recvoffset, int recvcount, Datatype recvtype) {
        allGather(at(sendbuf, sendoffset), sendcount, sendtype, at(recvbuf, recvoffset), recvcount,
                  recvtype);
    }

    public final void Allgatherv(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
                                 Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls,
                                 Datatype recvtype) {
        allGatherv(at(sendbuf, sendoffset), sendcount, sendtype, at(recvbuf, recvoffset),
                   recvcounts, rdispls, recvtype);
    }

    public final void Alltoall(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
                               Object recvbuf, int recvoffset, int recvcount, Datatype recvtype) {
        allToAll(at(sendbuf, sendoffset), sendcount, sendtype, at(recvbuf, recvoffset), recvcount,
                 recvtype);
    }

    public final void Alltoallv(Object sendbuf, int sendoffset, int[] sendcounts, int[] sdispls,
                                Datatype sendtype, Object recvbuf, int recvoffset, int[] recvcounts,
                                int[] rdispls, Datatype recvtype) {
        allToAllv(at(sendbuf, sendoffset), sendcounts, sdispls, sendtype, at(recvbuf, recvoffset),
                  recvcounts, rdispls, recvtype);
    }

    public final void Reduce_scatter(Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
                                     int[] counts, Datatype type, Op op) {
        reduceScatter(at(sendbuf, sendoffset), at(recvbuf, recvoffset), counts, type, op);
    }

    /** Reduces the objects of the first ranks, in rank order. Every rank takes part. */
    private void foldObjects(Object send, Object recvbuf, int recvoffset, int count, Op op,
                             int ranks) {
        int length = Math.multiplyExact(peers(), Math.max(count, 0));
        Object[] all = Arrays.copyOf((Object[])((Region.Offset)send).data, length);
        allGather(send, count, MPI.OBJECT, all, count, MPI.OBJECT);
        if (ranks == 0)
            return;
        Object[] result = Arrays.copyOfRange(all, (ranks - 1) * count, ranks * count);
        for (int rank = ranks - 2; rank >= 0; rank--)
            op.function.call(Arrays.copyOfRange(all, rank * count, (rank + 1) * count), result,
                             count, MPI.OBJECT);
        System.arraycopy(result, 0, recvbuf, recvoffset, count);
    }

    private static boolean foldsObjects(Datatype type, Op op) {
        return type == MPI.OBJECT && op.function != null;
    }

    public final void Reduce(Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
                             int count, Datatype type, Op op, int root) {
        if (foldsObjects(type, op))
            foldObjects(at(sendbuf, sendoffset), recvbuf, recvoffset, count, op,
                        isRoot(root) ? peers() : 0);
        else
            reduce(at(sendbuf, sendoffset), at(recvbuf, recvoffset), count, type, op, root);
    }

    public final void Allreduce(Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
                                int count, Datatype type, Op op) {
        if (foldsObjects(type, op))
            foldObjects(at(sendbuf, sendoffset), recvbuf, recvoffset, count, op, peers());
        else
            allReduce(at(sendbuf, sendoffset), at(recvbuf, recvoffset), count, type, op);
    }

    public final void Scan(Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
                           int count, Datatype type, Op op) {
        if (foldsObjects(type, op))
            foldObjects(at(sendbuf, sendoffset), recvbuf, recvoffset, count, op,
                        Calls.MPI_Comm_rank(handle) + 1);
        else
            scan(at(sendbuf, sendoffset), at(recvbuf, recvoffset), count, type, op);
    }
}
