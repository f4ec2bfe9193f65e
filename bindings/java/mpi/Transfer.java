package mpi;

import static mpi.Calls.*;

import java.util.ArrayList;
import java.util.List;
import mpi.Region.Block;
import mpi.Region.Use;

/**
 * The buffers of one operation, from its start to its completion:
 *
 * <pre>
 * try (Transfer t = new Transfer(mode)) {
 *     return t.end(MPI_Send(mode, t.send(buf, count, type), count, type.handle, dest, tag,
 * handle));
 * }
 * </pre>
 */
final class Transfer implements AutoCloseable {
    final Status status;
    int readers = 1; /* of each item that is sent */
    long sequence;   /* among a window's transfers */
    private final int mode;
    private final List<Region> regions = new ArrayList<>(2);
    private boolean handedOver;

    Transfer(int mode) { this(mode, null); }

    Transfer(int mode, Status status) {
        this.mode = mode;
        this.status = status;
    }

    static Block[] items(long count, Datatype type) {
        return new Block[] {new Block(0, count, type)};
    }

    /** The blocks of a collective's v form. */
    static Block[] blocks(int ranks, int[] counts, int[] displs, Datatype type) {
        Native.atLeast(ranks, counts, "the array of counts");
        Native.atLeast(ranks, displs, "the array of displacements");
        Block[] blocks = new Block[ranks];
        for (int i = 0; i < ranks; i++)
            blocks[i] = new Block(type.times(displs[i]), counts[i], type);
        return blocks;
    }

    /** Gives the address for MPI to use. */
    long add(Object buffer, Block[] blocks, Use use) {
        Region region = new Region(buffer, blocks, use, readers);
        regions.add(region);
        if (mode != PERSISTENT)
            region.load();
        return region.address;
    }

    long send(Object buffer, long count, Datatype type) {
        return add(buffer, items(count, type), Use.SEND);
    }
    long receive(Object buffer, long count, Datatype type) {
        return add(buffer, items(count, type), Use.RECEIVE);
    }
    long fill(Object buffer, long count, Datatype type) {
        return add(buffer, items(count, type), Use.FILL);
    }

    long serializedBytes() { return regions.get(0).serializedBytes(); }

    /** Completes a blocking operation and gives null; or hands the buffers to the request. */
    Request end(long request) {
        if (mode == BLOCKING) {
            store(status);
            return null;
        }
        keep();
        return mode == PERSISTENT ? new Prequest(request, this) : new Request(request, this);
    }

    /** The operation goes on after the call; whoever sees it complete calls store and release. */
    Transfer keep() {
        handedOver = true;
        return this;
    }

    void load() {
        for (Region region : regions)
            region.load();
    }

    void store(Status result) {
        for (Region region : regions)
            region.store(result);
    }

    void release() {
        for (Region region : regions)
            region.release();
        regions.clear();
    }

    @Override
    public void close() {
        if (!handedOver)
            release();
    }
}
