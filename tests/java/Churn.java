import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.LinkedHashMap;
import java.util.Map;
import mpi.*;

/** Memory stays flat while objects and requests come and go. */
public final class Churn {
    static final int ROUNDS = 15_000;
    static final long SLACK = 1 << 20;
    static final Intracomm SELF = MPI.COMM_SELF;
    static final int[] DATA = new int[64];
    static final Object[] OBJECTS = {new byte[100]};

    static final class First extends UserFunction {
        @Override
        public void call(Object in, Object inOut, int count, Datatype type) {}
    }

    /** The heap is resident from the start, so what it holds is added. */
    static long memory() throws Exception {
        for (int round = 0; round < 3; round++) {
            System.gc();
            Thread.sleep(20);
            SELF.getGroup().free(); /* frees what has been dropped */
        }
        String[] pages = Files.readString(Paths.get("/proc/self/statm")).split(" ");
        Runtime jvm = Runtime.getRuntime();
        return Long.parseLong(pages[1]) * 4096 + jvm.totalMemory() - jvm.freeMemory();
    }

    static void send() { SELF.send(DATA, DATA.length, MPI.INT, 0, 0); }
    static Request receive(int count) { return SELF.iRecv(DATA, count, MPI.INT, 0, 0); }

    static void truncated(java.util.function.Consumer<Request> wait) {
        Request request = receive(DATA.length - 1);
        send();
        try {
            wait.accept(request);
            throw new AssertionError("the message did fit");
        } catch (MPIException error) {
            Check.equal(request.isNull(), true);
        }
    }

    static Map<String, Runnable> kinds() {
        Map<String, Runnable> kinds = new LinkedHashMap<>();
        kinds.put("request", () -> {
            Request request = receive(DATA.length);
            send();
            request.waitFor();
        });
        kinds.put("freed request", () -> {
            receive(DATA.length).free();
            send();
        });
        kinds.put("persistent request", () -> {
            Prequest request = SELF.recvInit(DATA, DATA.length, MPI.INT, 0, 0);
            request.start();
            send();
            request.waitFor();
            request.free();
        });
        kinds.put("failed wait", () -> truncated(Request::waitFor));
        kinds.put("failed waitAny", () -> truncated(one -> Request.waitAny(new Request[] {one})));
        kinds.put("failed waitSome", () -> truncated(one -> Request.waitSome(new Request[] {one})));
        kinds.put("object", () -> SELF.sendRecvReplace(OBJECTS, 1, MPI.OBJECT, 0, 0, 0, 0));
        kinds.put("cancelled object", () -> {
            Request request = SELF.isSend(OBJECTS, 1, MPI.OBJECT, 0, 1);
            request.cancel();
            Check.equal(request.waitStatus().isCancelled(), true);
        });
        kinds.put("object that cannot be serialized", () -> {
            try {
                SELF.send(new Object[] {OBJECTS[0], new Object()}, 2, MPI.OBJECT, 0, 0);
                throw new AssertionError("it was sent");
            } catch (MPIException error) {
                Check.equal(error.getCause() instanceof java.io.NotSerializableException, true);
            }
        });
        kinds.put("communicator", () -> SELF.dup().free());
        kinds.put("info", () -> new Info().free());
        kinds.put("attribute", () -> {
            int keyval = Comm.createKeyval();
            SELF.setAttr(keyval, new byte[64]);
            SELF.deleteAttr(keyval);
            Comm.freeKeyval(keyval);
        });
        kinds.put("window", () -> new Win(MPI.INFO_NULL, SELF).free());
        kinds.put("datatype", () -> MPI.INT.Vector(2, 1, 2).free());
        kinds.put("group", () -> SELF.getGroup().free());

        /* mpiJava leaves these three to the garbage collector. */
        kinds.put("dropped datatype", () -> MPI.INT.Vector(2, 1, 2).Commit());
        kinds.put("dropped group", () -> MPI.COMM_WORLD.Group().Incl(new int[] {0}));
        kinds.put("dropped operator", () -> {
            Comm.reduceLocal(DATA, new int[1], 1, MPI.INT, new Op(new First(), false));
        });
        return kinds;
    }

    /** The last use of an object is safe while other threads free what has been dropped. */
    static void useWhileCollecting() {
        for (int i = 0; i < ROUNDS / 2; i++) {
            Check.equal(Group.union(SELF.Group().Incl(new int[] {0}), SELF.Group()).Size(), 1);
            Check.equal(MPI.INT.Contiguous(2).Contiguous(3).dup().Size(), 6);
        }
    }

    public static void main(String[] args) throws Exception {
        MPI.Init(args);
        Map<String, Long> grown = new LinkedHashMap<>();
        memory(); /* loads classes */
        for (Map.Entry<String, Runnable> kind : kinds().entrySet()) {
            /* Some thousands of dropped objects may wait for a collection. */
            int scale = kind.getKey().startsWith("dropped") ? 12 : 1;
            long before = 0;
            for (int i = -ROUNDS / 2; i < scale * ROUNDS; i++) {
                if (i == 0)
                    before = memory();
                kind.getValue().run();
            }
            long growth = memory() - before;
            if (growth > scale * SLACK)
                grown.put(kind.getKey(), growth);
        }
        Check.equal(grown, Map.of());
        java.util.stream.IntStream.range(0, 4).parallel().forEach(i -> useWhileCollecting());
        MPI.Finalize();
    }
}
