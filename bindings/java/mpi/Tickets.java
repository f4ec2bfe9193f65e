package mpi;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * MPI.OBJECT. Each object is serialized into a parcel of the job's shared memory, and what travels
 * is a ticket for it. Tickets have one size, so probes, nonblocking calls and collectives all just
 * work.
 */
final class Tickets {
    static final int WORDS = 3, SIZE = WORDS * Long.BYTES; /* the parcel, its length, a seal */

    long bytes; /* serialized by the last issue() */
    private final Object[] objects;
    private final int offset, readers;
    private final long address;
    private final Map<Long, Integer> issued = new HashMap<>(); /* parcels, and their readers */

    Tickets(Object[] objects, int offset, long address, int readers) {
        this.objects = objects;
        this.offset = offset;
        this.address = address;
        this.readers = readers;
    }

    /** Tells a ticket from other data that was received as MPI.OBJECT by mistake. */
    private static long seal(long parcel, long length) {
        return (parcel * 0x9e3779b97f4a7c15L + length) * 0xbf58476d1ce4e5b9L + 0x2545f4914f6cdd1dL;
    }

    private LongBuffer wordsOf(Region.Block block) {
        if (block.count == 0)
            return LongBuffer.allocate(0);
        return Native.wrap(address + block.displacement, Math.toIntExact(block.count * SIZE))
            .order(ByteOrder.nativeOrder())
            .asLongBuffer();
    }

    private int firstOf(Region.Block block) { return offset + (int)(block.displacement / SIZE); }

    /** A ticket of zeros means that nothing was sent, or that nothing has arrived. */
    void issue(Region.Block[] blocks, boolean sending) {
        bytes = 0;
        issued.clear();
        for (Region.Block block : blocks) {
            LongBuffer words = wordsOf(block);
            while (words.hasRemaining())
                words.put(0);
        }
        if (!sending || readers == 0)
            return;

        /* Blocks may overlap, as rows with their halos do. Each use of an object is a reader. */
        Map<Integer, Integer> uses = new HashMap<>();
        for (Region.Block block : blocks)
            for (int i = 0; i < block.count; i++)
                uses.put(firstOf(block) + i, uses.getOrDefault(firstOf(block) + i, 0) + readers);
        for (Region.Block block : blocks) {
            LongBuffer words = wordsOf(block);
            for (int i = 0; i < block.count; i++) {
                Integer count = uses.remove(firstOf(block) + i);
                if (count != null)
                    words.position(i * WORDS).put(pack(objects[firstOf(block) + i], count));
            }
        }
    }

    private long[] pack(Object object, int uses) {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(stream)) {
            out.writeObject(object);
        } catch (IOException error) {
            withdraw();
            throw new MPIException(error);
        }
        long parcel = Native.makeParcel(stream.toByteArray(), uses);
        if (parcel == 0) {
            withdraw();
            throw new MPIException(MPI.ERR_NO_MEM,
                                   "no shared memory for an object of " + stream.size() + " bytes");
        }
        issued.put(parcel, uses);
        bytes += stream.size();
        return new long[] {parcel, stream.size(), seal(parcel, stream.size())};
    }

    /** For tickets that nobody will get. */
    void withdraw() {
        for (Map.Entry<Long, Integer> parcel : issued.entrySet())
            for (int reader = 0; reader < parcel.getValue(); reader++)
                Native.takeParcel(parcel.getKey(), new byte[0]);
        issued.clear();
    }

    void redeem(Region.Block[] blocks) {
        long[] ticket = new long[WORDS];
        for (Region.Block block : blocks) {
            LongBuffer words = wordsOf(block);
            for (int i = 0; i < block.count; i++) {
                words.get(ticket);
                if ((ticket[0] | ticket[1] | ticket[2]) != 0)
                    objects[firstOf(block) + i] = unpack(ticket);
            }
        }
    }

    /** The program's classes may have a loader of their own, as in `java Main.java`. */
    private static final class Reader extends ObjectInputStream {
        Reader(byte[] serialized) throws IOException {
            super(new ByteArrayInputStream(serialized));
        }

        private static Class<?> find(String name, ClassLoader loader) {
            try {
                return Class.forName(name, false, loader);
            } catch (ClassNotFoundException error) {
                return null;
            }
        }

        @Override
        protected Class<?> resolveClass(ObjectStreamClass type)
            throws IOException, ClassNotFoundException {
            try {
                return super.resolveClass(type);
            } catch (ClassNotFoundException error) {
                StackWalker stack =
                    StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
                return stack
                    .walk(frames
                          -> frames.map(frame -> frame.getDeclaringClass().getClassLoader())
                                 .distinct()
                                 .map(loader -> find(type.getName(), loader))
                                 .filter(Objects::nonNull)
                                 .findFirst())
                    .orElseThrow(() -> error);
            }
        }
    }

    private static Object unpack(long[] ticket) {
        if (ticket[2] != seal(ticket[0], ticket[1]))
            throw new MPIException(MPI.ERR_TYPE,
                                   "the datatype is MPI.OBJECT, but the sender used another");
        byte[] serialized = new byte[(int)ticket[1]];
        Native.takeParcel(ticket[0], serialized);
        try (ObjectInputStream in = new Reader(serialized)) {
            return in.readObject();
        } catch (IOException | ClassNotFoundException error) {
            throw new MPIException(error);
        }
    }
}
