package mpi;

import static mpi.Calls.*;

import mpi.Region.Block;
import mpi.Region.Use;

/** The part of Comm that moves data collectively. An in-place form has one buffer. */
abstract class Collectives extends PointToPoint {
    static final Object IN_PLACE = new Object();
    private static final long IN_PLACE_ADDRESS = 1;

    private int rank, peers; /* known once peers is not 0 */
    private boolean inter;

    Collectives(long handle) { super(handle); }

    /** The size of the remote group, or of the only one. */
    final int peers() {
        if (peers == 0) {
            inter = MPI_Comm_test_inter(handle);
            rank = MPI_Comm_rank(handle);
            peers = inter ? MPI_Comm_remote_size(handle) : MPI_Comm_size(handle);
        }
        return peers;
    }

    final boolean isRoot(int root) { return peers() > 0 && root == (inter ? MPI.ROOT : rank); }

    /** Whether this rank has data for the root, or from it. */
    final boolean isLeaf(int root) { return peers() > 0 && (!inter || root >= 0); }

    /** The numbers of neighbours, which only a topology has. */
    int sources() { throw new MPIException(MPI.ERR_TOPOLOGY, "the communicator has no topology"); }
    int destinations() { return sources(); }

    /** A datatype may be null where it is not significant. */
    private static long handleOf(Datatype type) {
        return type == null ? MPI_DATATYPE_NULL : type.handle;
    }

    /** The address of a rank's own part, which may be in place. */
    static long own(Transfer t, Object buf, long count, Datatype type, Use use) {
        if (buf != IN_PLACE)
            return t.add(buf, Transfer.items(count, type), use);
        if (type == MPI.OBJECT)
            throw new MPIException(MPI.ERR_TYPE, "an in-place collective cannot carry MPI.OBJECT");
        return IN_PLACE_ADDRESS;
    }

    private static Block[] each(int ranks, int count, Datatype type) {
        return Transfer.items(count < 0 ? count : (long)ranks * count, type);
    }

    public final void barrier() { MPI_Barrier(BLOCKING, handle); }
    public final Request iBarrier() { return new Request(MPI_Barrier(NONBLOCKING, handle), null); }

    private Request bcast(int mode, Object buf, int count, Datatype type, int root) {
        try (Transfer t = new Transfer(mode)) {
            t.readers = peers() - (inter ? 0 : 1);
            long data = isRoot(root)   ? t.send(buf, count, type)
                        : isLeaf(root) ? t.fill(buf, count, type)
                                       : 0;
            return t.end(MPI_Bcast(mode, data, count, handleOf(type), root, handle));
        }
    }

    public final void bcast(Object buf, int count, Datatype type, int root) {
        bcast(BLOCKING, buf, count, type, root);
    }

    public final Request iBcast(Object buf, int count, Datatype type, int root) {
        return bcast(NONBLOCKING, buf, count, type, root);
    }

    private Request gather(int mode, Object sendbuf, int sendcount, Datatype sendtype,
                           Object recvbuf, int recvcount, Datatype recvtype, int root) {
        try (Transfer t = new Transfer(mode)) {
            long in =
                isRoot(root) ? t.add(recvbuf, each(peers(), recvcount, recvtype), Use.FILL) : 0;
            long out = isLeaf(root) ? own(t, sendbuf, sendcount, sendtype, Use.SEND) : 0;
            return t.end(MPI_Gather(mode, out, sendcount, handleOf(sendtype), in, recvcount,
                                    handleOf(recvtype), root, handle));
        }
    }

    public final void gather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                             int recvcount, Datatype recvtype, int root) {
        gather(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    public final Request iGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                                 int recvcount, Datatype recvtype, int root) {
        return gather(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                      root);
    }

    public final void gather(Object buf, int count, Datatype type, int root) {
        gather(BLOCKING, isRoot(root) ? IN_PLACE : buf, count, type, buf, count, type, root);
    }

    public final Request iGather(Object buf, int count, Datatype type, int root) {
        return gather(NONBLOCKING, isRoot(root) ? IN_PLACE : buf, count, type, buf, count, type,
                      root);
    }

    private Request gatherv(int mode, Object sendbuf, int sendcount, Datatype sendtype,
                            Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype,
                            int root) {
        try (Transfer t = new Transfer(mode)) {
            long in = isRoot(root)
                          ? t.add(recvbuf, Transfer.blocks(peers(), recvcounts, rdispls, recvtype),
                                  Use.FILL)
                          : 0;
            long out = isLeaf(root) ? own(t, sendbuf, sendcount, sendtype, Use.SEND) : 0;
            return t.end(MPI_Gatherv(mode, out, sendcount, handleOf(sendtype), in, recvcounts,
                                     rdispls, handleOf(recvtype), root, handle));
        }
    }

    public final void gatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                              int[] recvcounts, int[] rdispls, Datatype recvtype, int root) {
        gatherv(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype,
                root);
    }

    public final Request iGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                                  int[] recvcounts, int[] rdispls, Datatype recvtype, int root) {
        return gatherv(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls,
                       recvtype, root);
    }

    /** For the root, in place. */
    public final void gatherv(Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype,
                              int root) {
        gatherv(BLOCKING, IN_PLACE, 0, recvtype, recvbuf, recvcounts, rdispls, recvtype, root);
    }

    public final Request iGatherv(Object recvbuf, int[] recvcounts, int[] rdispls,
                                  Datatype recvtype, int root) {
        return gatherv(NONBLOCKING, IN_PLACE, 0, recvtype, recvbuf, recvcounts, rdispls, recvtype,
                       root);
    }

    /** For the other ranks. */
    public final void gatherv(Object sendbuf, int sendcount, Datatype sendtype, int root) {
        gatherv(BLOCKING, sendbuf, sendcount, sendtype, null, null, null, null, root);
    }

    public final Request iGatherv(Object sendbuf, int sendcount, Datatype sendtype, int root) {
        return gatherv(NONBLOCKING, sendbuf, sendcount, sendtype, null, null, null, null, root);
    }

    private Request scatter(int mode, Object sendbuf, int sendcount, Datatype sendtype,
                            Object recvbuf, int recvcount, Datatype recvtype, int root) {
        try (Transfer t = new Transfer(mode)) {
            long in = isLeaf(root) ? own(t, recvbuf, recvcount, recvtype, Use.FILL) : 0;
            long out =
                isRoot(root) ? t.add(sendbuf, each(peers(), sendcount, sendtype), Use.SEND) : 0;
            return t.end(MPI_Scatter(mode, out, sendcount, handleOf(sendtype), in, recvcount,
                                     handleOf(recvtype), root, handle));
        }
    }

    public final void scatter(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                              int recvcount, Datatype recvtype, int root) {
        scatter(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    public final Request iScatter(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                                  int recvcount, Datatype recvtype, int root) {
        return scatter(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                       root);
    }

    public final void scatter(Object buf, int count, Datatype type, int root) {
        scatter(BLOCKING, buf, count, type, isRoot(root) ? IN_PLACE : buf, count, type, root);
    }

    public final Request iScatter(Object buf, int count, Datatype type, int root) {
        return scatter(NONBLOCKING, buf, count, type, isRoot(root) ? IN_PLACE : buf, count, type,
                       root);
    }

    private Request scatterv(int mode, Object sendbuf, int[] sendcounts, int[] sdispls,
                             Datatype sendtype, Object recvbuf, int recvcount, Datatype recvtype,
                             int root) {
        try (Transfer t = new Transfer(mode)) {
            long in = isLeaf(root) ? own(t, recvbuf, recvcount, recvtype, Use.FILL) : 0;
            long out = isRoot(root)
                           ? t.add(sendbuf, Transfer.blocks(peers(), sendcounts, sdispls, sendtype),
                                   Use.SEND)
                           : 0;
            return t.end(MPI_Scatterv(mode, out, sendcounts, sdispls, handleOf(sendtype), in,
                                      recvcount, handleOf(recvtype), root, handle));
        }
    }

    public final void scatterv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
                               Object recvbuf, int recvcount, Datatype recvtype, int root) {
        scatterv(BLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcount, recvtype,
                 root);
    }

    public final Request iScatterv(Object sendbuf, int[] sendcounts, int[] sdispls,
                                   Datatype sendtype, Object recvbuf, int recvcount,
                                   Datatype recvtype, int root) {
        return scatterv(NONBLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcount,
                        recvtype, root);
    }

    /** For the root, in place. */
    public final void scatterv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
                               int root) {
        scatterv(BLOCKING, sendbuf, sendcounts, sdispls, sendtype, IN_PLACE, 0, sendtype, root);
    }

    public final Request iScatterv(Object sendbuf, int[] sendcounts, int[] sdispls,
                                   Datatype sendtype, int root) {
        return scatterv(NONBLOCKING, sendbuf, sendcounts, sdispls, sendtype, IN_PLACE, 0, sendtype,
                        root);
    }

    /** For the other ranks. */
    public final void scatterv(Object recvbuf, int recvcount, Datatype recvtype, int root) {
        scatterv(BLOCKING, null, null, null, null, recvbuf, recvcount, recvtype, root);
    }

    public final Request iScatterv(Object recvbuf, int recvcount, Datatype recvtype, int root) {
        return scatterv(NONBLOCKING, null, null, null, null, recvbuf, recvcount, recvtype, root);
    }

    private Request allGather(int mode, Object sendbuf, int sendcount, Datatype sendtype,
                              Object recvbuf, int recvcount, Datatype recvtype) {
        try (Transfer t = new Transfer(mode)) {
            t.readers = peers();
            long in = t.add(recvbuf, each(peers(), recvcount, recvtype), Use.FILL);
            long out = own(t, sendbuf, sendcount, sendtype, Use.SEND);
            return t.end(MPI_Allgather(mode, out, sendcount, handleOf(sendtype), in, recvcount,
                                       handleOf(recvtype), handle));
        }
    }

    public final void allGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                                int recvcount, Datatype recvtype) {
        allGather(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    public final Request iAllGather(Object sendbuf, int sendcount, Datatype sendtype,
                                    Object recvbuf, int recvcount, Datatype recvtype) {
        return allGather(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    public final void allGather(Object buf, int count, Datatype type) {
        allGather(BLOCKING, IN_PLACE, 0, type, buf, count, type);
    }

    public final Request iAllGather(Object buf, int count, Datatype type) {
        return allGather(NONBLOCKING, IN_PLACE, 0, type, buf, count, type);
    }

    private Request allGatherv(int mode, Object sendbuf, int sendcount, Datatype sendtype,
                               Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) {
        try (Transfer t = new Transfer(mode)) {
            t.readers = peers();
            long in =
                t.add(recvbuf, Transfer.blocks(peers(), recvcounts, rdispls, recvtype), Use.FILL);
            long out = own(t, sendbuf, sendcount, sendtype, Use.SEND);
            return t.end(MPI_Allgatherv(mode, out, sendcount, handleOf(sendtype), in, recvcounts,
                                        rdispls, handleOf(recvtype), handle));
        }
    }

    public final void allGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                                 int[] recvcounts, int[] rdispls, Datatype recvtype) {
        allGatherv(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    public final Request iAllGatherv(Object sendbuf, int sendcount, Datatype sendtype,
                                     Object recvbuf, int[] recvcounts, int[] rdispls,
                                     Datatype recvtype) {
        return allGatherv(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls,
                          recvtype);
    }

    public final void allGatherv(Object recvbuf, int[] recvcounts, int[] rdispls,
                                 Datatype recvtype) {
        allGatherv(BLOCKING, IN_PLACE, 0, recvtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    public final Request iAllGatherv(Object recvbuf, int[] recvcounts, int[] rdispls,
                                     Datatype recvtype) {
        return allGatherv(NONBLOCKING, IN_PLACE, 0, recvtype, recvbuf, recvcounts, rdispls,
                          recvtype);
    }

    private Request allToAll(int mode, Object sendbuf, int sendcount, Datatype sendtype,
                             Object recvbuf, int recvcount, Datatype recvtype) {
        try (Transfer t = new Transfer(mode)) {
            long in = t.add(recvbuf, each(peers(), recvcount, recvtype), Use.FILL);
            long out = t.add(sendbuf, each(peers(), sendcount, sendtype), Use.SEND);
            return t.end(MPI_Alltoall(mode, out, sendcount, handleOf(sendtype), in, recvcount,
                                      handleOf(recvtype), handle));
        }
    }

    public final void allToAll(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                               int recvcount, Datatype recvtype) {
        allToAll(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    public final Request iAllToAll(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf,
                                   int recvcount, Datatype recvtype) {
        return allToAll(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    private Request allToAllv(int mode, Object sendbuf, int[] sendcounts, int[] sdispls,
                              Datatype sendtype, Object recvbuf, int[] recvcounts, int[] rdispls,
                              Datatype recvtype) {
        try (Transfer t = new Transfer(mode)) {
            long in =
                t.add(recvbuf, Transfer.blocks(peers(), recvcounts, rdispls, recvtype), Use.FILL);
            long out =
                t.add(sendbuf, Transfer.blocks(peers(), sendcounts, sdispls, sendtype), Use.SEND);
            return t.end(MPI_Alltoallv(mode, out, sendcounts, sdispls, handleOf(sendtype), in,
                                       recvcounts, rdispls, handleOf(recvtype), handle));
        }
    }

    public final void allToAllv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
                                Object recvbuf, int[] recvcounts, int[] rdispls,
                                Datatype recvtype) {
        allToAllv(BLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls,
                  recvtype);
    }

    public final Request iAllToAllv(Object sendbuf, int[] sendcounts, int[] sdispls,
                                    Datatype sendtype, Object recvbuf, int[] recvcounts,
                                    int[] rdispls, Datatype recvtype) {
        return allToAllv(NONBLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts,
                         rdispls, recvtype);
    }

    private Block[] typedBlocks(int[] counts, int[] bytes, Datatype[] types) {
        Native.atLeast(peers(), counts, "the array of counts");
        Native.atLeast(peers(), bytes, "the array of displacements");
        Block[] blocks = new Block[peers()];
        for (int i = 0; i < blocks.length; i++) {
            if (types[i] == MPI.OBJECT)
                throw new MPIException(MPI.ERR_TYPE, "allToAllw cannot carry MPI.OBJECT");
            blocks[i] = new Block(bytes[i], counts[i], types[i]);
        }
        return blocks;
    }

    private Request allToAllw(int mode, Object sendbuf, int[] sendcounts, int[] sdispls,
                              Datatype[] sendtypes, Object recvbuf, int[] recvcounts, int[] rdispls,
                              Datatype[] recvtypes) {
        long[] outTypes = Datatype.handlesOf(sendtypes, peers());
        long[] inTypes = Datatype.handlesOf(recvtypes, peers());
        try (Transfer t = new Transfer(mode)) {
            long in = t.add(recvbuf, typedBlocks(recvcounts, rdispls, recvtypes), Use.FILL);
            long out = t.add(sendbuf, typedBlocks(sendcounts, sdispls, sendtypes), Use.SEND);
            return t.end(MPI_Alltoallw(mode, out, sendcounts, sdispls, outTypes, in, recvcounts,
                                       rdispls, inTypes, handle));
        }
    }

    public final void allToAllw(Object sendbuf, int[] sendcounts, int[] sdispls,
                                Datatype[] sendtypes, Object recvbuf, int[] recvcounts,
                                int[] rdispls, Datatype[] recvtypes) {
        allToAllw(BLOCKING, sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls,
                  recvtypes);
    }

    public final Request iAllToAllw(Object sendbuf, int[] sendcounts, int[] sdispls,
                                    Datatype[] sendtypes, Object recvbuf, int[] recvcounts,
                                    int[] rdispls, Datatype[] recvtypes) {
        return allToAllw(NONBLOCKING, sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts,
                         rdispls, recvtypes);
    }

    private Request neighborAllGather(int mode, Object sendbuf, int sendcount, Datatype sendtype,
                                      Object recvbuf, int recvcount, Datatype recvtype) {
        try (Transfer t = new Transfer(mode)) {
            t.readers = destinations();
            long in = t.add(recvbuf, each(sources(), recvcount, recvtype), Use.FILL);
            long out = own(t, sendbuf, sendcount, sendtype, Use.SEND);
            return t.end(MPI_Neighbor_allgather(mode, out, sendcount, handleOf(sendtype), in,
                                                recvcount, handleOf(recvtype), handle));
        }
    }

    public final void neighborAllGather(Object sendbuf, int sendcount, Datatype sendtype,
                                        Object recvbuf, int recvcount, Datatype recvtype) {
        neighborAllGather(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    public final Request iNeighborAllGather(Object sendbuf, int sendcount, Datatype sendtype,
                                            Object recvbuf, int recvcount, Datatype recvtype) {
        return neighborAllGather(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount,
                                 recvtype);
    }

    private Request neighborAllGatherv(int mode, Object sendbuf, int sendcount, Datatype sendtype,
                                       Object recvbuf, int[] recvcounts, int[] rdispls,
                                       Datatype recvtype) {
        try (Transfer t = new Transfer(mode)) {
            t.readers = destinations();
            long in =
                t.add(recvbuf, Transfer.blocks(sources(), recvcounts, rdispls, recvtype), Use.FILL);
            long out = own(t, sendbuf, sendcount, sendtype, Use.SEND);
            return t.end(MPI_Neighbor_allgatherv(mode, out, sendcount, handleOf(sendtype), in,
                                                 recvcounts, rdispls, handleOf(recvtype), handle));
        }
    }

    public final void neighborAllGatherv(Object sendbuf, int sendcount, Datatype sendtype,
                                         Object recvbuf, int[] recvcounts, int[] rdispls,
                                         Datatype recvtype) {
        neighborAllGatherv(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls,
                           recvtype);
    }

    public final Request iNeighborAllGatherv(Object sendbuf, int sendcount, Datatype sendtype,
                                             Object recvbuf, int[] recvcounts, int[] rdispls,
                                             Datatype recvtype) {
        return neighborAllGatherv(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcounts,
                                  rdispls, recvtype);
    }

    private Request neighborAllToAll(int mode, Object sendbuf, int sendcount, Datatype sendtype,
                                     Object recvbuf, int recvcount, Datatype recvtype) {
        try (Transfer t = new Transfer(mode)) {
            long in = t.add(recvbuf, each(sources(), recvcount, recvtype), Use.FILL);
            long out = t.add(sendbuf, each(destinations(), sendcount, sendtype), Use.SEND);
            return t.end(MPI_Neighbor_alltoall(mode, out, sendcount, handleOf(sendtype), in,
                                               recvcount, handleOf(recvtype), handle));
        }
    }

    public final void neighborAllToAll(Object sendbuf, int sendcount, Datatype sendtype,
                                       Object recvbuf, int recvcount, Datatype recvtype) {
        neighborAllToAll(BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
    }

    public final Request iNeighborAllToAll(Object sendbuf, int sendcount, Datatype sendtype,
                                           Object recvbuf, int recvcount, Datatype recvtype) {
        return neighborAllToAll(NONBLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount,
                                recvtype);
    }

    private Request neighborAllToAllv(int mode, Object sendbuf, int[] sendcounts, int[] sdispls,
                                      Datatype sendtype, Object recvbuf, int[] recvcounts,
                                      int[] rdispls, Datatype recvtype) {
        try (Transfer t = new Transfer(mode)) {
            long in =
                t.add(recvbuf, Transfer.blocks(sources(), recvcounts, rdispls, recvtype), Use.FILL);
            long out = t.add(
                sendbuf, Transfer.blocks(destinations(), sendcounts, sdispls, sendtype), Use.SEND);
            return t.end(MPI_Neighbor_alltoallv(mode, out, sendcounts, sdispls, handleOf(sendtype),
                                                in, recvcounts, rdispls, handleOf(recvtype),
                                                handle));
        }
    }

    public final void neighborAllToAllv(Object sendbuf, int[] sendcounts, int[] sdispls,
                                        Datatype sendtype, Object recvbuf, int[] recvcounts,
                                        int[] rdispls, Datatype recvtype) {
        neighborAllToAllv(BLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts,
                          rdispls, recvtype);
    }

    public final Request iNeighborAllToAllv(Object sendbuf, int[] sendcounts, int[] sdispls,
                                            Datatype sendtype, Object recvbuf, int[] recvcounts,
                                            int[] rdispls, Datatype recvtype) {
        return neighborAllToAllv(NONBLOCKING, sendbuf, sendcounts, sdispls, sendtype, recvbuf,
                                 recvcounts, rdispls, recvtype);
    }
}
