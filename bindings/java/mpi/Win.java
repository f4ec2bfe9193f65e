package mpi;

import static mpi.Calls.*;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A window. Its memory is direct buffers, whose sizes and displacement units count their elements.
 * An origin buffer may also be an array, which gets its results when the epoch ends or is flushed.
 */
public final class Win extends Attributed implements Freeable {
    public static final int FLAVOR_PRIVATE = 0, FLAVOR_SHARED = 1;
    private static final int EVERY_RANK = MPI.UNDEFINED;

    /** Other ranks may use a window's buffers after the program has dropped its last reference. */
    private static final Set<Win> open = ConcurrentHashMap.newKeySet();

    private final Map<Long, Buffer> exposed = new ConcurrentHashMap<>();
    private final Map<Integer, Queue<Transfer>> unfinished = new HashMap<>(); /* by target */
    private volatile long issued;

    private Win(long handle) {
        super(handle, MPI_WIN_NULL, WIN);
        setErrhandler(MPI.ERRORS_RETURN);
        open.add(this);
    }

    public Win(Buffer base, int size, int dispUnit, Info info, Comm comm) {
        this(MPI_Win_create(addressOf(base, size), (long)size * unitOf(base),
                            Math.multiplyExact(dispUnit, unitOf(base)), Info.handleOf(info),
                            comm.handle));
        if (size > 0)
            exposed.put(addressOf(base, size), base);
    }

    /** Allocates the memory, which getBuffer gives. {@code like} only tells the kind of element. */
    public Win(int size, int dispUnit, Info info, Comm comm, Buffer like, int flavor) {
        this(allocate((long)size * unitOf(like), Math.multiplyExact(dispUnit, unitOf(like)),
                      Info.handleOf(info), comm.handle, flavor));
    }

    /** A dynamic window. */
    public Win(Info info, Comm comm) {
        this(MPI_Win_create_dynamic(Info.handleOf(info), comm.handle));
    }

    private static long allocate(long bytes, int unit, long info, long comm, int flavor) {
        if (flavor == FLAVOR_SHARED)
            return MPI_Win_allocate_shared(bytes, unit, info, comm)[1];
        if (flavor == FLAVOR_PRIVATE)
            return MPI_Win_allocate(bytes, unit, info, comm)[1];
        throw new MPIException(MPI.ERR_ARG, "flavor is " + flavor +
                                                ", but must be FLAVOR_PRIVATE or FLAVOR_SHARED");
    }

    private static int unitOf(Buffer base) { return base == null ? 1 : Element.of(base).size; }

    private static long addressOf(Buffer base, int size) {
        int capacity = base == null ? 0 : base.capacity();
        if (size < 0 || size > capacity)
            throw new MPIException(MPI.ERR_SIZE, "size is " + size + ", but the buffer has " +
                                                     capacity + " elements");
        if (base != null && base.isReadOnly())
            throw new MPIException(MPI.ERR_BUFFER, "a window cannot expose a read-only buffer");
        return base == null ? 0 : MPI.getAddress(base);
    }

    /** This rank's memory. As in C, it must not be touched once the window is freed. */
    public ByteBuffer getBuffer() {
        long size = ((Number)getAttr(MPI.WIN_SIZE)).longValue();
        ByteBuffer bytes = size == 0
                               ? ByteBuffer.allocateDirect(0)
                               : Native.wrap((Long)getAttr(MPI.WIN_BASE), Math.toIntExact(size));
        return bytes.order(ByteOrder.nativeOrder());
    }

    public void attach(Buffer base, int size) {
        MPI_Win_attach(handle, addressOf(base, size), (long)size * unitOf(base));
        if (base != null)
            exposed.put(addressOf(base, size), base);
    }

    public void detach(Buffer base) {
        MPI_Win_detach(handle, addressOf(base, 0));
        exposed.remove(addressOf(base, 0));
    }

    public void free() {
        handle = MPI_Win_free(handle);
        open.remove(this);
        finish(EVERY_RANK, issued);
        exposed.clear();
    }

    /** Leaves a transfer to its request, or to the next synchronization with its target. */
    private Request issue(int mode, Transfer t, int target, long request) {
        if (mode == NONBLOCKING)
            return t.end(request);
        synchronized (this) {
            unfinished.putIfAbsent(target, new ArrayDeque<>());
            unfinished.get(target).add(t.keep());
            t.sequence = issued++;
        }
        return null;
    }

    /** Completes the transfers to a target that had been issued when a synchronization began. */
    private synchronized void finish(int target, long before) {
        if (target == EVERY_RANK)
            for (int rank : unfinished.keySet())
                finish(rank, before);
        Queue<Transfer> transfers = unfinished.get(target);
        while (transfers != null && !transfers.isEmpty() && transfers.peek().sequence < before) {
            Transfer t = transfers.remove();
            t.store(null);
            t.release();
        }
    }

    private static long typeOf(Datatype type) {
        if (type == MPI.OBJECT)
            throw new MPIException(MPI.ERR_TYPE, "a window cannot hold MPI.OBJECT");
        return type.handle;
    }

    private Request put(int mode, Object origin, int count, Datatype type, int rank, long disp,
                        int targetCount, Datatype targetType) {
        try (Transfer t = new Transfer(mode)) {
            long ours = typeOf(type), data = t.send(origin, count, type);
            return issue(mode, t, rank,
                         MPI_Put(mode, data, count, ours, rank, disp, targetCount,
                                 typeOf(targetType), handle));
        }
    }

    private Request get(int mode, Object origin, int count, Datatype type, int rank, long disp,
                        int targetCount, Datatype targetType) {
        try (Transfer t = new Transfer(mode)) {
            long ours = typeOf(type), data = t.fill(origin, count, type);
            return issue(mode, t, rank,
                         MPI_Get(mode, data, count, ours, rank, disp, targetCount,
                                 typeOf(targetType), handle));
        }
    }

    private Request accumulate(int mode, Object origin, int count, Datatype type, int rank,
                               long disp, int targetCount, Datatype targetType, Op op) {
        try (Transfer t = new Transfer(mode)) {
            long operator = op.handleFor(type), data = t.send(origin, count, type);
            return issue(mode, t, rank,
                         MPI_Accumulate(mode, data, count, type.handleFor(op), rank, disp,
                                        targetCount, targetType.handleFor(op), operator, handle));
        }
    }

    private Request getAccumulate(int mode, Object origin, int count, Datatype type, Object result,
                                  int resultCount, Datatype resultType, int rank, long disp,
                                  int targetCount, Datatype targetType, Op op) {
        try (Transfer t = new Transfer(mode)) {
            long operator = op.handleFor(resultType), before =
                                                          t.fill(result, resultCount, resultType);
            long data = op == MPI.NO_OP ? 0 : t.send(origin, count, type);
            return issue(mode, t, rank,
                         MPI_Get_accumulate(mode, data, count, type.handleFor(op), before,
                                            resultCount, resultType.handleFor(op), rank, disp,
                                            targetCount, targetType.handleFor(op), operator,
                                            handle));
        }
    }

    public void put(Object origin, int count, Datatype type, int rank, long disp, int targetCount,
                    Datatype targetType) {
        put(BLOCKING, origin, count, type, rank, disp, targetCount, targetType);
    }

    public Request rPut(Object origin, int count, Datatype type, int rank, long disp,
                        int targetCount, Datatype targetType) {
        return put(NONBLOCKING, origin, count, type, rank, disp, targetCount, targetType);
    }

    public void get(Object origin, int count, Datatype type, int rank, long disp, int targetCount,
                    Datatype targetType) {
        get(BLOCKING, origin, count, type, rank, disp, targetCount, targetType);
    }

    public Request rGet(Object origin, int count, Datatype type, int rank, long disp,
                        int targetCount, Datatype targetType) {
        return get(NONBLOCKING, origin, count, type, rank, disp, targetCount, targetType);
    }

    public void accumulate(Object origin, int count, Datatype type, int rank, long disp,
                           int targetCount, Datatype targetType, Op op) {
        accumulate(BLOCKING, origin, count, type, rank, disp, targetCount, targetType, op);
    }

    public Request rAccumulate(Object origin, int count, Datatype type, int rank, long disp,
                               int targetCount, Datatype targetType, Op op) {
        return accumulate(NONBLOCKING, origin, count, type, rank, disp, targetCount, targetType,
                          op);
    }

    public void getAccumulate(Object origin, int count, Datatype type, Object result,
                              int resultCount, Datatype resultType, int rank, long disp,
                              int targetCount, Datatype targetType, Op op) {
        getAccumulate(BLOCKING, origin, count, type, result, resultCount, resultType, rank, disp,
                      targetCount, targetType, op);
    }

    public Request rGetAccumulate(Object origin, int count, Datatype type, Object result,
                                  int resultCount, Datatype resultType, int rank, long disp,
                                  int targetCount, Datatype targetType, Op op) {
        return getAccumulate(NONBLOCKING, origin, count, type, result, resultCount, resultType,
                             rank, disp, targetCount, targetType, op);
    }

    public void fetchAndOp(Object origin, Object result, Datatype type, int rank, long disp,
                           Op op) {
        try (Transfer t = new Transfer(BLOCKING)) {
            long operator = op.handleFor(type), data =
                                                    op == MPI.NO_OP ? 0 : t.send(origin, 1, type);
            MPI_Fetch_and_op(data, t.fill(result, 1, type), type.handleFor(op), rank, disp,
                             operator, handle);
            issue(BLOCKING, t, rank, MPI_REQUEST_NULL);
        }
    }

    public void compareAndSwap(Object origin, Object compare, Object result, Datatype type,
                               int rank, long disp) {
        try (Transfer t = new Transfer(BLOCKING)) {
            long ours = typeOf(type);
            MPI_Compare_and_swap(t.send(origin, 1, type), t.send(compare, 1, type),
                                 t.fill(result, 1, type), ours, rank, disp, handle);
            issue(BLOCKING, t, rank, MPI_REQUEST_NULL);
        }
    }

    public void fence(int assertion) {
        long before = issued;
        MPI_Win_fence(assertion, handle);
        finish(EVERY_RANK, before);
    }

    public void complete() {
        long before = issued;
        MPI_Win_complete(handle);
        finish(EVERY_RANK, before);
    }

    public void unlock(int rank) {
        long before = issued;
        MPI_Win_unlock(rank, handle);
        finish(rank, before);
    }

    public void unlockAll() {
        long before = issued;
        MPI_Win_unlock_all(handle);
        finish(EVERY_RANK, before);
    }

    public void flush(int rank) {
        long before = issued;
        MPI_Win_flush(rank, handle);
        finish(rank, before);
    }

    public void flushAll() {
        long before = issued;
        MPI_Win_flush_all(handle);
        finish(EVERY_RANK, before);
    }

    public void flushLocal(int rank) {
        long before = issued;
        MPI_Win_flush_local(rank, handle);
        finish(rank, before);
    }

    public void flushLocalAll() {
        long before = issued;
        MPI_Win_flush_local_all(handle);
        finish(EVERY_RANK, before);
    }

    public void start(Group group, int assertion) { MPI_Win_start(group.pin(), assertion, handle); }
    public void post(Group group, int assertion) { MPI_Win_post(group.pin(), assertion, handle); }
    public void waitFor() { MPI_Win_wait(handle); }
    public boolean test() { return MPI_Win_test(handle); }
    public void lock(int lockType, int rank, int assertion) {
        MPI_Win_lock(lockType, rank, assertion, handle);
    }
    public void lockAll(int assertion) { MPI_Win_lock_all(assertion, handle); }
    public void sync() { MPI_Win_sync(handle); }

    public Group getGroup() { return new Group(MPI_Win_get_group(handle)); }
    public void setInfo(Info info) { MPI_Win_set_info(handle, Info.handleOf(info)); }
    public Info getInfo() { return new Info(MPI_Win_get_info(handle)); }
    public void setName(String name) { MPI_Win_set_name(handle, Native.toC(name)); }

    public String getName() {
        byte[] name = new byte[MPI.MAX_OBJECT_NAME];
        MPI_Win_get_name(handle, name);
        return Native.fromC(name);
    }

    public void setErrhandler(Errhandler handler) {
        MPI_Win_set_errhandler(handle, handler.handle);
    }
    public Errhandler getErrhandler() { return Errhandler.of(MPI_Win_get_errhandler(handle)); }
    public void callErrhandler(int code) { MPI_Win_call_errhandler(handle, code); }

    public static int createKeyval() { return newKeyval(WIN); }
    public static void freeKeyval(int keyval) { MPI_Win_free_keyval(keyval); }
    public void deleteAttr(int keyval) { MPI_Win_delete_attr(handle, keyval); }
}
