import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import mpi.*;

/** Open MPI's dialect, on 3 ranks. */
final class NewDialect {
    static final Intracomm world = MPI.COMM_WORLD;
    static int rank, next, previous;

    static int[] ints(int... values) { return values; }

    static void messages() {
        int[] array = {-1, -1, -1};
        IntBuffer direct = MPI.newIntBuffer(3).put(2, rank);
        Request receive = world.iRecv(array, 3, MPI.INT, MPI.ANY_SOURCE, 7);
        System.gc();
        world.send(MPI.slice(direct, 1), 2, MPI.INT, next, 7);
        Status status = receive.waitStatus();
        Check.equal(array, ints(0, previous, -1));
        Check.equal(ints(status.getSource(), status.getTag(), status.getCount(MPI.INT)),
                    ints(previous, 7, 2));
        Check.equal(receive.isNull(), true);

        Prequest[] pair = {world.recvInit(MPI.slice(array, 2), 1, MPI.INT, previous, 0),
                           world.sendInit(array, 1, MPI.INT, next, 0)};
        for (int round = 0; round < 2; round++) {
            array[0] = round;
            Prequest.startAll(pair);
            Request.waitAll(pair);
            Check.equal(array[2], round);
        }
        pair[0].free();
        pair[1].free();

        double[] large = new double[100_000];
        large[99_999] = rank;
        world.iSend(large, large.length, MPI.DOUBLE, next, 1).free();
        Message message = new Message();
        message.mProbe(previous, 1, world);
        message.mRecv(large, large.length, MPI.DOUBLE);
        Check.equal(large[99_999], (double)previous);

        byte[] packed = new byte[12];
        int end = world.pack(new long[] {5}, 1, MPI.LONG, packed,
                             world.pack(ints(rank), 1, MPI.INT, packed, 0));
        world.sendRecvReplace(packed, end, MPI.PACKED, next, 2, previous, 2);
        Check.equal(world.unpack(packed, 0, array, 1, MPI.INT), 4);
        Check.equal(array[0], previous);
    }

    /** Two receives interleave in one array, and their datatype is freed under them. */
    static void columns() {
        Datatype column = Datatype.createVector(2, 1, 3, MPI.INT);
        column.commit();
        Check.equal(ints(column.getSize(), column.getExtent()), ints(2, 4));
        int[] matrix = new int[6];
        Request[] requests = {world.iRecv(matrix, 1, column, previous, 0),
                              world.iRecv(MPI.slice(matrix, 2), 1, column, previous, 1)};
        column.free();
        matrix[1] = 9;
        world.send(ints(1, 2), 2, MPI.INT, next, 0);
        world.send(ints(3, 4), 2, MPI.INT, next, 1);
        Check.equal(Request.waitAny(requests) + Request.waitAny(requests), 1);
        Check.equal(matrix, ints(1, 9, 3, 2, 0, 4));
    }

    static void collectives() {
        int[] all = {-1, -1, -1, -1}, one = {rank + 1};
        world.gatherv(one, 1, MPI.INT, rank == 1 ? all : null, ints(1, 1, 1), ints(3, 2, 0),
                      MPI.INT, 1);
        world.iBcast(all, 4, MPI.INT, 1).waitFor();
        Check.equal(all, ints(3, -1, 2, 1));
        world.scatter(all, 1, MPI.INT, one, 1, MPI.INT, 2);
        Check.equal(one[0], all[rank]);
        all[rank] = 10 * rank;
        world.allGather(all, 1, MPI.INT);
        Check.equal(all, ints(0, 10, 20, 1));
        world.allToAll(ints(rank, rank + 3, rank + 6), 1, MPI.INT, all, 1, MPI.INT);
        Check.equal(all, ints(3 * rank, 3 * rank + 1, 3 * rank + 2, 1));
        world.reduceScatter(ints(1, 2, 3), one, ints(1, 1, 1), MPI.INT, MPI.SUM);
        Check.equal(one[0], 3 * rank + 3);

        byte[] signed = {(byte)(rank - 1)};
        world.allReduce(signed, 1, MPI.BYTE, MPI.MIN);
        Check.equal(signed[0], (byte)-1);

        ByteBuffer best = MPI.newByteBuffer(MPI.doubleInt.getExtent());
        DoubleInt.Data entry = MPI.doubleInt.getData(best);
        entry.putValue(rank == 1 ? 8.5 : 2);
        entry.putIndex(rank);
        world.allReduce(best, 1, MPI.DOUBLE_INT, MPI.MAXLOC);
        Check.equal(entry.getIndex(), 1);

        Op append = new Op(new UserFunction() {
            @Override
            public void call(Object in, Object inOut, int count, Datatype type) {
                int[] left = (int[])in, right = (int[])inOut;
                if (left[0] < 0)
                    throw new MPIException("negative");
                right[0] = Integer.parseInt("" + left[0] + right[0]);
            }
        }, false);
        world.scan(ints(rank + 1), one, 1, MPI.INT, append);
        Check.equal(one[0], ints(1, 12, 123)[rank]);
        Check.refused(MPI.ERR_OTHER, "negative",
                      () -> Comm.reduceLocal(ints(-1), one, 1, MPI.INT, append));
        append.free();
    }

    static void communicators() {
        Intracomm half = world.split(rank == 0 ? 0 : 1, 0);
        Intercomm inter = world.createIntercomm(half, 0, rank == 0 ? 1 : 0, 5);
        Check.equal(inter.getRemoteSize(), rank == 0 ? 2 : 1);
        int[] value = {rank == 0 ? 42 : 0};
        inter.bcast(value, 1, MPI.INT, rank == 0 ? MPI.ROOT : 0);
        Check.equal(value[0], 42);
        Intracomm merged = inter.merge(rank == 0);
        Check.equal(merged.getRank(), previous);
        Check.equal(Comm.compare(merged, world), MPI.SIMILAR);

        int keyval = Comm.createKeyval();
        merged.setAttr(keyval, "kept");
        Intracomm copy = merged.dup();
        merged.free();
        System.gc();
        Check.equal(copy.getAttr(keyval), "kept");
        copy.deleteAttr(keyval);
        Check.equal(copy.getAttr(keyval), null);
        Check.equal(world.getAttr(MPI.TAG_UB), Integer.MAX_VALUE);

        CartComm ring = world.createCart(ints(3), new boolean[] {true}, false).dup();
        Check.equal(ring.shift(0, 1).getRankDest(), next);
        int[] around = new int[2];
        ring.neighborAllGather(ints(rank), 1, MPI.INT, around, 1, MPI.INT);
        Check.equal(around, ints(previous, next));
        GraphComm chain =
            world.createDistGraphAdjacent(ints(previous), ints(next), MPI.INFO_NULL, false);
        Check.equal(chain.getDistGraphNeighbors().getSource(0), previous);
        Check.refused(MPI.ERR_ARG, "coords has 0 items", () -> ring.getRank(new int[0]));
    }

    static void windows() {
        IntBuffer memory = MPI.newIntBuffer(2);
        Win win = new Win(memory, 2, 1, MPI.INFO_NULL, world);
        win.fence(0);
        win.put(ints(rank), 1, MPI.INT, next, 0, 1, MPI.INT);
        win.accumulate(ints(5), 1, MPI.INT, 0, 1, 1, MPI.INT, MPI.SUM);
        win.fence(MPI.MODE_NOSUCCEED);
        Check.equal(memory.get(0), previous);
        int[] got = new int[1];
        win.lock(MPI.LOCK_SHARED, 0, 0);
        win.get(got, 1, MPI.INT, 0, 1, 1, MPI.INT);
        Check.refused(MPI.ERR_RMA_RANGE, "MPI_Get",
                      () -> win.get(got, 1, MPI.INT, 0, 2, 1, MPI.INT));
        win.unlock(0);
        Check.equal(got[0], 15);
        int keyval = Win.createKeyval();
        win.setAttr(keyval, 7);
        Check.equal(win.getAttr(keyval), 7);
        Check.equal(win.getAttr(MPI.WIN_SIZE), 8);
        Check.refused(MPI.ERR_KEYVAL, "for windows", () -> world.setAttr(keyval, 1));
        win.free();

        Win dynamic = new Win(MPI.INFO_NULL, world);
        dynamic.attach(memory, 2);
        long[] address = {MPI.getAddress(memory)};
        world.sendRecvReplace(address, 1, MPI.LONG, previous, 0, next, 0);
        dynamic.lockAll(0);
        dynamic.fetchAndOp(ints(1), got, MPI.INT, next, address[0], MPI.SUM);
        dynamic.unlockAll();
        Check.equal(got[0], rank);
        world.barrier();
        dynamic.detach(memory);
        dynamic.free();
    }

    static void files() {
        File file =
            new File(world, "numbers", MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
        file.setView(0, MPI.INT, MPI.INT, "native");
        file.writeAtAll(rank, ints(rank + 1), 1, MPI.INT);
        file.sync();
        world.barrier();
        file.sync();
        int[] read = {0, 0, 0, -1};
        Check.equal(file.iReadAt(0, read, 4, MPI.INT).waitStatus().getCount(MPI.INT), 3);
        Check.equal(read, ints(1, 2, 3, -1));
        file.close();
        Check.refused(MPI.ERR_NO_SUCH_FILE, "absent",
                      () -> new File(world, "absent", MPI.MODE_RDONLY));
    }

    static void mistakes() {
        int[] two = new int[2];
        Check.refused(MPI.ERR_BUFFER, "index 0 to 2, but the buffer has 2",
                      () -> world.send(two, 3, MPI.INT, 0, 0));
        Check.refused(MPI.ERR_BUFFER, "has 1",
                      () -> world.iRecv(MPI.newIntBuffer(1), 2, MPI.INT, 0, 0));
        Check.refused(MPI.ERR_BUFFER, "has 2", () -> world.allGather(two, 1, MPI.INT));
        Check.refused(MPI.ERR_BUFFER, "index -1",
                      () -> world.allGatherv(two, ints(1, 0, 0), ints(-1, 0, 0), MPI.INT));
        Check.refused(MPI.ERR_ARG, "needs 3",
                      () -> world.allGatherv(two, ints(1), ints(0), MPI.INT));
        Check.refused(MPI.ERR_COUNT, "count is -1", () -> world.recv(two, -1, MPI.INT, 0, 0));
        Check.refused(MPI.ERR_TYPE, "holds int", () -> world.send(two, 1, MPI.DOUBLE, 0, 0));
        Check.refused(MPI.ERR_BUFFER, "java.lang.Integer", () -> world.send(5, 1, MPI.INT, 0, 0));
        Check.refused(MPI.ERR_BUFFER, "is null", () -> world.send(null, 1, MPI.INT, 0, 0));
        Check.refused(MPI.ERR_BUFFER, "read-only",
                      () -> world.recv(MPI.newIntBuffer(1).asReadOnlyBuffer(), 1, MPI.INT, 0, 0));
        Check.refused(MPI.ERR_RANK, "dest is 3", () -> world.send(two, 1, MPI.INT, 3, 0));
        Check.refused(MPI.ERR_SIZE, "has 1", () -> new Win(MPI.newIntBuffer(1), 2, 1, null, world));
        Datatype vast = Datatype.createResized(MPI.INT, 0, 1L << 40);
        Check.refused(MPI.ERR_COUNT, "do not fit",
                      () -> world.send(two, (1 << 24) + 1, vast, 0, 0));

        world.send(two, 2, MPI.INT, next, 1);
        world.send(ints(6), 1, MPI.INT, next, 2);
        Request[] both = {world.iRecv(new int[1], 1, MPI.INT, previous, 1),
                          world.iRecv(two, 1, MPI.INT, previous, 2)};
        Check.refused(MPI.ERR_IN_STATUS, "", () -> Request.waitAll(both));
        both[1].waitFor();
        Check.equal(two[0], 6);
    }

    static void spawning() {
        int[] codes = {-1};
        Intercomm child =
            world.spawn("java", new String[] {"Main", "child"}, 1, MPI.INFO_NULL, 0, codes);
        int[] sum = {0};
        child.allReduce(ints(rank), sum, 1, MPI.INT, MPI.SUM);
        Check.equal(sum[0], 100);
        child.disconnect();
    }

    static void child() {
        Intercomm parent = Intercomm.getParent();
        int[] sum = {0};
        parent.allReduce(ints(100), sum, 1, MPI.INT, MPI.SUM);
        Check.equal(sum[0], 3);
        parent.disconnect();
    }

    static void run() {
        rank = world.getRank();
        next = (rank + 1) % 3;
        previous = (rank + 2) % 3;
        messages();
        columns();
        collectives();
        communicators();
        windows();
        files();
        mistakes();
        spawning();
    }
}
