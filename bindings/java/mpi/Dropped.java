package mpi;

import static mpi.Calls.*;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Frees a group, datatype or operator that the program has dropped, as mpiJava's programs expect.
 * Whoever makes a new one does that, so MPI is known to be running and no thread is needed.
 */
final class Dropped extends PhantomReference<Handle> {
    private static final ReferenceQueue<Handle> queue = new ReferenceQueue<>();
    private static final Set<Dropped> watched = ConcurrentHashMap.newKeySet();
    private static final ThreadLocal<Handle[]> pinned = new ThreadLocal<>();
    private static final int SPARE_OBJECTS = 10_000, HEAP_BYTES_PER_OBJECT = 4096;
    private static volatile long fewest; /* watched, since the last collection that it asked for */

    private final Class<?> kind;
    private final long handle;

    private Dropped(Handle object) {
        super(object, queue);
        kind = object.getClass();
        handle = object.handle;
    }

    /** The collector does not see MPI's memory. The larger its heap, the less often it is asked. */
    private static void collectIfMany() {
        long count = watched.size();
        fewest = Math.min(fewest, count);
        if (count < 2 * fewest + SPARE_OBJECTS)
            return;
        Runtime jvm = Runtime.getRuntime();
        if (count - fewest < (jvm.totalMemory() - jvm.freeMemory()) / HEAP_BYTES_PER_OBJECT)
            return;
        fewest = count;
        System.gc();
    }

    static Dropped watch(Handle object) {
        for (Reference<?> gone; (gone = queue.poll()) != null;)
            if (watched.remove(gone))
                ((Dropped)gone).free();
        collectIfMany();
        Dropped watcher = new Dropped(object);
        watched.add(watcher);
        return watcher;
    }

    /** The program frees the object itself. */
    static void forget(Dropped watcher) {
        if (watcher != null)
            watched.remove(watcher);
    }

    private void free() {
        if (kind == Group.class)
            MPI_Group_free(handle);
        else if (kind == Op.class)
            MPI_Op_free(handle);
        else
            Datatype.end(handle);
    }

    /**
     * The handle, for a call. An object may become unreachable once its handle has been read, so a
     * thread keeps the last two, which is as many as one call takes.
     */
    static long pin(Handle object) {
        Handle[] last = pinned.get();
        if (last == null)
            pinned.set(last = new Handle[2]);
        last[1] = last[0];
        last[0] = object;
        return object.handle;
    }
}
