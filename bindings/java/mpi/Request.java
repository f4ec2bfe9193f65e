package mpi;

import static mpi.Calls.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** An operation under way. Data reaches an array when a wait or test finds it complete. */
public class Request extends Handle implements Freeable {
    /** Keeps buffers alive while MPI may use them, even if the program drops its request. */
    private static final Set<Transfer> live = ConcurrentHashMap.newKeySet();

    /** Freed while active: only a test can tell when their buffers may go. */
    private static final List<Request> orphans = new ArrayList<>();
    private static int orphanLimit = 16;

    Transfer transfer;
    boolean active = true;

    Request(long handle, Transfer transfer) {
        super(handle, MPI_REQUEST_NULL);
        this.transfer = transfer;
        if (transfer != null)
            live.add(transfer);
    }

    /** A null request, such as programs fill an array with. */
    public Request() { this(MPI_REQUEST_NULL, null); }

    private void releaseBuffers() {
        if (transfer != null) {
            live.remove(transfer);
            transfer.release();
        }
        transfer = null;
    }

    private Status complete(long newHandle, Status status) {
        handle = newHandle;
        try {
            if (active && transfer != null)
                transfer.store(status);
        } finally {
            active = false;
            if (isNull())
                releaseBuffers();
        }
        return status.filled();
    }

    /** A receive whose message was too long is complete all the same. */
    private MPIException salvage(MPIException error, Status status) {
        if (error.getErrorClass() == MPI.ERR_TRUNCATE)
            complete(this instanceof Prequest ? handle : MPI_REQUEST_NULL, status);
        return error;
    }

    public final Status waitStatus() {
        Status status = new Status();
        try {
            return complete(MPI_Wait(handle, status.words), status);
        } catch (MPIException error) {
            throw salvage(error, status);
        }
    }

    /** Null if the operation is not complete. */
    public final Status testStatus() {
        Status status = new Status();
        try {
            long[] result = MPI_Test(handle, status.words);
            return result[1] != 0 ? complete(result[0], status) : null;
        } catch (MPIException error) {
            throw salvage(error, status);
        }
    }

    /** The same, but leaves the request to be completed. */
    public final Status getStatus() {
        Status status = new Status();
        return MPI_Request_get_status(handle, status.words) ? complete(handle, status) : null;
    }

    public final void waitFor() { waitStatus(); }
    public final boolean test() { return testStatus() != null; }
    public final void cancel() { MPI_Cancel(handle); }

    public void free() {
        if (isNull())
            return;
        if (active && transfer != null && getStatus() == null) {
            adopt(new Request(handle, transfer));
            transfer = null;
            handle = MPI_REQUEST_NULL;
            return;
        }
        handle = MPI_Request_free(handle);
        releaseBuffers();
    }

    private static void adopt(Request orphan) {
        synchronized (orphans) {
            orphans.add(orphan);
            if (orphans.size() < orphanLimit)
                return;
            List<Request> earlier = new ArrayList<>(orphans);
            orphans.clear();
            for (Request each : earlier) {
                if (each.getStatus() != null)
                    each.free();
                else
                    orphans.add(each);
            }
            orphanLimit = 2 * orphans.size() + 16;
        }
    }

    /** Before MPI_Finalize, which completes them. Their buffers last as long as the process. */
    static void freeOrphans() {
        for (Request orphan : orphans)
            MPI_Request_free(orphan.handle);
        orphans.clear();
    }

    /** A null item counts as a null request. */
    static long[] handlesOf(Request[] requests) {
        long[] handles = new long[requests.length];
        for (int i = 0; i < handles.length; i++)
            handles[i] = requests[i] == null ? MPI_REQUEST_NULL : requests[i].handle;
        return handles;
    }

    /** The arrays of one call on many requests. */
    private static final class Batch {
        final Request[] requests;
        final long[] handles;
        final int[] words;

        Batch(Request[] requests, int statuses) {
            this.requests = requests;
            handles = handlesOf(requests);
            words = new int[statuses * Status.WORDS];
        }

        Status complete(int index, int slot) {
            Status status = new Status();
            System.arraycopy(words, slot * Status.WORDS, status.words, 0, Status.WORDS);
            status.index = index;
            if (index == MPI.UNDEFINED || requests[index] == null)
                return status.filled();
            return requests[index].complete(handles[index], status);
        }

        /** When one request fails, the others' data must still reach their arrays. */
        MPIException salvage(MPIException error) {
            if (error.getErrorClass() == MPI.ERR_IN_STATUS)
                for (int i = 0; i < requests.length; i++)
                    if (words[i * Status.WORDS + Status.ERROR] != MPI.ERR_PENDING)
                        complete(i, i);
            return error;
        }

        /** The same for a call that completes some. It has written over the first indices. */
        MPIException salvage(MPIException error, int[] indices) {
            for (int slot = 0; slot < indices.length && indices[slot] != MPI.UNDEFINED; slot++)
                complete(indices[slot], slot);
            return error;
        }

        /** The same for a call that completes any one. */
        MPIException salvageOne(MPIException error) {
            for (int i = 0; i < requests.length; i++)
                if (requests[i] != null && requests[i].handle != handles[i])
                    complete(i, 0);
            return error;
        }

        int[] noIndices() {
            int[] indices = new int[requests.length];
            Arrays.fill(indices, MPI.UNDEFINED);
            return indices;
        }

        Status[] complete(int count, int[] indices) {
            if (count == MPI.UNDEFINED)
                return null;
            Status[] statuses = new Status[count];
            for (int slot = 0; slot < count; slot++)
                statuses[slot] = complete(indices == null ? slot : indices[slot], slot);
            return statuses;
        }
    }

    public static Status waitAnyStatus(Request[] requests) {
        Batch batch = new Batch(requests, 1);
        try {
            return batch.complete(MPI_Waitany(requests.length, batch.handles, batch.words), 0);
        } catch (MPIException error) {
            throw batch.salvageOne(error);
        }
    }

    public static Status testAnyStatus(Request[] requests) {
        Batch batch = new Batch(requests, 1);
        try {
            long[] result = MPI_Testany(requests.length, batch.handles, batch.words);
            return result[1] != 0 ? batch.complete((int)result[0], 0) : null;
        } catch (MPIException error) {
            throw batch.salvageOne(error);
        }
    }

    public static Status[] waitAllStatus(Request[] requests) {
        Batch batch = new Batch(requests, requests.length);
        try {
            MPI_Waitall(requests.length, batch.handles, batch.words);
        } catch (MPIException error) {
            throw batch.salvage(error);
        }
        return batch.complete(requests.length, null);
    }

    public static Status[] testAllStatus(Request[] requests) {
        Batch batch = new Batch(requests, requests.length);
        boolean done;
        try {
            done = MPI_Testall(requests.length, batch.handles, batch.words);
        } catch (MPIException error) {
            throw batch.salvage(error);
        }
        return done ? batch.complete(requests.length, null) : null;
    }

    public static Status[] waitSomeStatus(Request[] requests) {
        Batch batch = new Batch(requests, requests.length);
        int[] indices = batch.noIndices();
        try {
            return batch.complete(MPI_Waitsome(indices.length, batch.handles, indices, batch.words),
                                  indices);
        } catch (MPIException error) {
            throw batch.salvage(error, indices);
        }
    }

    public static Status[] testSomeStatus(Request[] requests) {
        Batch batch = new Batch(requests, requests.length);
        int[] indices = batch.noIndices();
        try {
            return batch.complete(MPI_Testsome(indices.length, batch.handles, indices, batch.words),
                                  indices);
        } catch (MPIException error) {
            throw batch.salvage(error, indices);
        }
    }

    private static int[] indicesOf(Status[] statuses) {
        return statuses == null ? null
                                : Arrays.stream(statuses).mapToInt(Status::getIndex).toArray();
    }

    public static int testAny(Request[] requests) {
        Status status = testAnyStatus(requests);
        return status == null ? MPI.UNDEFINED : status.index;
    }

    public static int waitAny(Request[] requests) { return waitAnyStatus(requests).index; }
    public static void waitAll(Request[] requests) { waitAllStatus(requests); }
    public static boolean testAll(Request[] requests) { return testAllStatus(requests) != null; }
    public static int[] waitSome(Request[] requests) { return indicesOf(waitSomeStatus(requests)); }
    public static int[] testSome(Request[] requests) { return indicesOf(testSomeStatus(requests)); }

    /* The mpiJava dialect. */

    public Status Wait() { return waitStatus(); }
    public Status Test() { return testStatus(); }
    public void Free() { free(); }
    public void Cancel() { cancel(); }
    public boolean Is_null() { return isNull(); }
    public static Status Waitany(Request[] requests) { return waitAnyStatus(requests); }
    public static Status Testany(Request[] requests) { return testAnyStatus(requests); }
    public static Status[] Waitall(Request[] requests) { return waitAllStatus(requests); }
    public static Status[] Testall(Request[] requests) { return testAllStatus(requests); }
    public static Status[] Waitsome(Request[] requests) { return waitSomeStatus(requests); }
    public static Status[] Testsome(Request[] requests) { return testSomeStatus(requests); }
}
