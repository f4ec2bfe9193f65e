package mpi;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.nio.Buffer;

/**
 * One buffer argument of one call, checked against its bounds and given a native address.
 *
 * <p>MPI uses a direct buffer where it lies. The garbage collector may move an array, so MPI gets a
 * copy: load() fills it, and store() brings results back. Both touch only the bytes that the
 * datatypes name, so several transfers may be under way in one array.
 */
final class Region {
    /** The mpiJava dialect's pair of a buffer and an offset. */
    static final class Offset {
        final Object data;
        final int elements;

        Offset(Object data, int elements) {
            this.data = data;
            this.elements = elements;
        }
    }

    /** Items of one datatype, at a distance in bytes from the buffer's start. */
    static final class Block {
        final long displacement, count;
        final Datatype type;

        Block(long displacement, long count, Datatype type) {
            this.displacement = displacement;
            this.count = count;
            this.type = type;
        }
    }

    enum Use {
        SEND,
        RECEIVE, /* a status will tell how much arrived */
        FILL,    /* the call may read or overwrite any part */
    }

    final long address;
    private final Block[] blocks;
    private final Use use;
    private Object data;
    private long start;  /* of the buffer within `data`, in bytes */
    private long memory; /* the copy, or 0 */
    private long low = Long.MAX_VALUE, high = Long.MIN_VALUE; /* the bytes in use, from `start` */
    private Tickets tickets;

    /** {@code readers} is the number of ranks that get each item that is sent. */
    Region(Object buffer, Block[] blocks, Use use, int readers) {
        this.blocks = blocks;
        this.use = use;
        measure();
        data = buffer instanceof Offset ? ((Offset)buffer).data : buffer;
        int offset = buffer instanceof Offset ? ((Offset)buffer).elements : 0;
        if (offset < 0)
            throw new MPIException(MPI.ERR_BUFFER,
                                   "offset is " + offset + ", but must be 0 or more");
        address = low < high ? place(offset, readers) : 0;
        for (Block block : blocks)
            block.type.retain();
    }

    private void measure() {
        for (Block block : blocks) {
            Datatype type = block.type;
            if (block.count < 0)
                throw new MPIException(MPI.ERR_COUNT,
                                       "count is " + block.count + ", but must be 0 or more");
            type.checkUsable();
            if (block.count == 0 || type.size == 0)
                continue;
            long last = type.times(block.count - 1), first = block.displacement + type.trueLb;
            low = Math.min(low, first + Math.min(last, 0));
            high = Math.max(high, first + type.trueExtent + Math.max(last, 0));
        }
    }

    private long place(int offset, int readers) {
        Element element = Element.of(data);
        Buffer buffer = data instanceof Buffer ? (Buffer)data : null;
        int length = buffer != null ? buffer.capacity() : Array.getLength(data);
        for (Block block : blocks)
            checkElement(element, block.type.element);
        start = (long)offset * element.size;
        if (start + low < 0 || start + high > (long)length * element.size)
            throw new MPIException(MPI.ERR_BUFFER,
                                   "the count and datatype reach from index " +
                                       Math.floorDiv(start + low, element.size) + " to " +
                                       Math.floorDiv(start + high - 1, element.size) +
                                       ", but the buffer has " + length + " elements");
        if (buffer != null && buffer.isReadOnly() && use != Use.SEND)
            throw new MPIException(MPI.ERR_BUFFER,
                                   "the buffer is read-only, but this call writes to it");
        if (buffer != null && buffer.isDirect())
            return Native.addressOf(buffer) + start;
        if (buffer != null) {
            if (!buffer.hasArray())
                throw new MPIException(
                    MPI.ERR_BUFFER,
                    "the buffer is neither direct nor backed by a writable array; use MPI.newByteBuffer or its like");
            start += (long)buffer.arrayOffset() * element.size;
            data = buffer.array();
        }
        memory = Native.allocate(high - low);
        if (element == Element.OBJECT)
            tickets = new Tickets((Object[])data, offset, memory - low, readers);
        return memory - low;
    }

    /** Bytes may stand for any numbers, on either side. */
    private static void checkElement(Element held, Element named) {
        boolean raw = held == Element.BYTE || named == Element.BYTE;
        if (held != named && (!raw || held == Element.OBJECT || named == Element.OBJECT))
            throw new MPIException(MPI.ERR_TYPE, "the buffer holds " + held.type.getSimpleName() +
                                                     " elements, but the datatype is made of MPI." +
                                                     named);
    }

    void load() {
        if (tickets != null)
            tickets.issue(blocks, use == Use.SEND);
        else if (use != Use.RECEIVE)
            copy(Long.MAX_VALUE, false);
    }

    void store(Status status) {
        if (use == Use.SEND && tickets != null && status != null && status.isCancelled())
            tickets.withdraw();
        if (use == Use.SEND || memory == 0)
            return;
        if (tickets != null)
            tickets.redeem(blocks);
        else
            copy(use == Use.RECEIVE ? Native.bytesIn(status.words) : Long.MAX_VALUE, true);
    }

    private void copy(long bytes, boolean intoArray) {
        for (Block block : blocks)
            if (memory != 0 && block.count > 0)
                Native.copy(data, start + block.displacement, address + block.displacement,
                            block.count, block.type.kept, bytes, intoArray);
    }

    long serializedBytes() { return tickets == null ? 0 : tickets.bytes; }

    void release() {
        if (memory != 0)
            Native.free(memory);
        memory = 0;
        for (Block block : blocks)
            block.type.release();
        Reference.reachabilityFence(data);
    }
}
