package mpi;

import static mpi.Calls.*;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A layout of elements. Sizes and extents are reported in elements. The constructors with an H,
 * createStruct and createResized take bytes; the mpiJava dialect's take elements.
 */
public final class Datatype extends Attributed implements Cloneable, Freeable {
    private static final Map<Long, Reference<Datatype>> known = new ConcurrentHashMap<>();

    final Element element; /* BYTE for a mixture */
    long kept;             /* the handle, also after free() while a transfer still needs it */
    long size, lb, extent, trueLb, trueExtent; /* in bytes */
    private boolean predefined;
    private int transfers;
    private Dropped watcher;

    /** A predefined datatype, which MPI.Init then measures. */
    Datatype(Element element) {
        super(MPI_DATATYPE_NULL, MPI_DATATYPE_NULL, DATATYPE);
        this.element = element;
        predefined = true;
    }

    private static Datatype derived(long handle, Element element) {
        Datatype type = new Datatype(element);
        type.predefined = false;
        type.define(handle);
        type.watcher = Dropped.watch(type);
        if (element != Element.OBJECT)
            return type;
        type.free();
        throw new MPIException(MPI.ERR_TYPE, "no datatype can be derived from MPI.OBJECT");
    }

    void define(long newHandle) {
        handle = kept = newHandle;
        long[] bounds = MPI_Type_get_extent(handle), trueBounds = MPI_Type_get_true_extent(handle);
        size = MPI_Type_size_x(handle);
        lb = bounds[0];
        extent = bounds[1];
        trueLb = trueBounds[0];
        trueExtent = trueBounds[1];
        known.put(handle, new WeakReference<>(this));
    }

    static Datatype withHandle(long handle) { return known.get(handle).get(); }

    static void end(long handle) {
        if (known.remove(handle) != null)
            MPI_Type_free(handle);
    }

    void checkUsable() {
        if (isNull())
            throw new MPIException(MPI.ERR_TYPE, predefined && this != MPI.DATATYPE_NULL
                                                     ? "MPI was called before MPI.Init"
                                                     : "the datatype is null or has been freed");
    }

    /** The distance that so many items cover. It is small enough to add to without overflow. */
    long times(long items) {
        double reach = Math.abs((double)items * extent) + Math.abs((double)trueLb) + trueExtent;
        if (reach > Long.MAX_VALUE / 8)
            throw new MPIException(MPI.ERR_COUNT, items + " items of " + extent +
                                                      " bytes do not fit in any buffer");
        return items * extent;
    }

    /** C's MPI_BYTE allows no arithmetic, but Java's bytes are signed numbers. */
    long handleFor(Op op) { return this == MPI.BYTE && op.isArithmetic() ? MPI_INT8_T : handle; }

    void retain() {
        if (!predefined)
            count(1);
    }

    void release() {
        if (!predefined)
            count(-1);
    }

    private synchronized void count(int change) {
        transfers += change;
        if (transfers == 0 && isNull()) {
            Dropped.forget(watcher);
            end(kept);
        }
    }

    public void free() {
        if (predefined || isNull())
            throw new MPIException(MPI.ERR_TYPE, "the datatype is predefined or has been freed");
        handle = MPI_DATATYPE_NULL;
        count(0);
    }

    public void commit() { MPI_Type_commit(pin()); }
    public Datatype dup() { return derived(MPI_Type_dup(pin()), element); }
    @Override
    public Datatype clone() {
        return dup();
    }

    private int inElements(long bytes) { return Math.toIntExact(bytes / element.size); }

    public int getSize() { return inElements(size); }
    public int getLb() { return inElements(lb); }
    public int getExtent() { return inElements(extent); }
    public int getTrueLb() { return inElements(trueLb); }
    public int getTrueExtent() { return inElements(trueExtent); }

    public static Datatype createContiguous(int count, Datatype old) {
        return derived(MPI_Type_contiguous(count, old.pin()), old.element);
    }

    public static Datatype createVector(int count, int blockLength, int stride, Datatype old) {
        return derived(MPI_Type_vector(count, blockLength, stride, old.pin()), old.element);
    }

    public static Datatype createHVector(int count, int blockLength, long stride, Datatype old) {
        return derived(MPI_Type_create_hvector(count, blockLength, stride, old.pin()), old.element);
    }

    public static Datatype createIndexed(int[] lengths, int[] displs, Datatype old) {
        Native.atLeast(lengths.length, displs, "the array of displacements");
        return derived(MPI_Type_indexed(lengths.length, lengths, displs, old.pin()), old.element);
    }

    private static long[] scaled(int[] displs, int length, int unit) {
        Native.atLeast(length, displs, "the array of displacements");
        long[] bytes = new long[length];
        for (int i = 0; i < length; i++)
            bytes[i] = (long)displs[i] * unit;
        return bytes;
    }

    private static Datatype hindexed(int[] lengths, int[] displs, int unit, Datatype old) {
        long[] bytes = scaled(displs, lengths.length, unit);
        return derived(MPI_Type_create_hindexed(lengths.length, lengths, bytes, old.pin()),
                       old.element);
    }

    public static Datatype createIndexedBlock(int length, int[] displs, Datatype old) {
        return derived(MPI_Type_create_indexed_block(displs.length, length, displs, old.pin()),
                       old.element);
    }

    public static Datatype createHIndexed(int[] lengths, int[] displs, Datatype old) {
        return hindexed(lengths, displs, 1, old);
    }

    static long[] handlesOf(Datatype[] types, int length) {
        if (types.length < length)
            throw new MPIException(MPI.ERR_ARG, "the array of datatypes has " + types.length +
                                                    " items, but needs " + length);
        long[] handles = new long[length];
        for (int i = 0; i < length; i++)
            handles[i] = types[i].handle;
        return handles;
    }

    private static Datatype struct(int[] lengths, long[] displs, Datatype[] types,
                                   Element element) {
        long[] handles = handlesOf(types, lengths.length);
        if (Arrays.asList(types).contains(MPI.OBJECT))
            element = Element.OBJECT;
        long handle = MPI_Type_create_struct(lengths.length, lengths, displs, handles);
        Reference.reachabilityFence(types);
        return derived(handle, element);
    }

    public static Datatype createStruct(int[] lengths, int[] displs, Datatype[] types) {
        return struct(lengths, scaled(displs, lengths.length, 1), types, Element.BYTE);
    }

    public static Datatype createResized(Datatype old, long lb, long extent) {
        return derived(MPI_Type_create_resized(old.pin(), lb, extent), old.element);
    }

    public static Datatype createSubarray(int[] sizes, int[] subsizes, int[] starts, int order,
                                          Datatype old) {
        Native.atLeast(sizes.length, subsizes, "subsizes");
        Native.atLeast(sizes.length, starts, "starts");
        return derived(
            MPI_Type_create_subarray(sizes.length, sizes, subsizes, starts, order, old.pin()),
            old.element);
    }

    public void setName(String name) { MPI_Type_set_name(pin(), Native.toC(name)); }

    public String getName() {
        byte[] name = new byte[MPI.MAX_OBJECT_NAME];
        MPI_Type_get_name(pin(), name);
        return Native.fromC(name);
    }

    public static int createKeyval() { return newKeyval(DATATYPE); }
    public static void freeKeyval(int keyval) { MPI_Type_free_keyval(keyval); }
    public void deleteAttr(int keyval) { MPI_Type_delete_attr(pin(), keyval); }

    /* The mpiJava dialect. */

    public int Size() { return getSize(); }
    public int Extent() { return getExtent(); }
    public int Lb() { return getLb(); }
    public int Ub() { return inElements(lb + extent); }
    public void Commit() { commit(); }
    public void Free() { free(); }

    public static Datatype Contiguous(int count, Datatype old) {
        return createContiguous(count, old);
    }

    public static Datatype Vector(int count, int blockLength, int stride, Datatype old) {
        return createVector(count, blockLength, stride, old);
    }

    public static Datatype Hvector(int count, int blockLength, int stride, Datatype old) {
        return createHVector(count, blockLength, (long)stride * old.element.size, old);
    }

    public static Datatype Indexed(int[] lengths, int[] displs, Datatype old) {
        return createIndexed(lengths, displs, old);
    }

    public static Datatype Hindexed(int[] lengths, int[] displs, Datatype old) {
        return hindexed(lengths, displs, old.element.size, old);
    }

    public Datatype Contiguous(int count) { return Contiguous(count, this); }
    public Datatype Vector(int count, int blockLength, int stride) {
        return Vector(count, blockLength, stride, this);
    }
    public Datatype Hvector(int count, int blockLength, int stride) {
        return Hvector(count, blockLength, stride, this);
    }
    public Datatype Indexed(int[] lengths, int[] displs) { return Indexed(lengths, displs, this); }
    public Datatype Hindexed(int[] lengths, int[] displs) {
        return Hindexed(lengths, displs, this);
    }

    /** The types have one kind of element, apart from the markers MPI.LB and MPI.UB. */
    public static Datatype Struct(int[] lengths, int[] displs, Datatype[] types) {
        Datatype[] members = types.clone();
        int[] memberLengths = lengths.clone();
        Element element = null;
        Integer lower = null, upper = null;
        for (int i = 0; i < lengths.length; i++) {
            if (types[i] == MPI.LB || types[i] == MPI.UB) {
                lower = types[i] == MPI.LB ? Integer.valueOf(displs[i]) : lower;
                upper = types[i] == MPI.UB ? Integer.valueOf(displs[i]) : upper;
                members[i] = MPI.BYTE;
                memberLengths[i] = 0;
            } else if (element == null) {
                element = types[i].element;
            } else if (element != types[i].element) {
                throw new MPIException(MPI.ERR_TYPE, "Struct cannot mix MPI." + element +
                                                         " and MPI." + types[i].element +
                                                         "; use createStruct");
            }
        }
        element = element == null ? Element.BYTE : element;
        Datatype plain =
            struct(memberLengths, scaled(displs, lengths.length, element.size), members, element);
        if (lower == null && upper == null)
            return plain;
        long from = lower == null ? plain.lb : (long)lower * element.size;
        long to = upper == null ? plain.lb + plain.extent : (long)upper * element.size;
        Datatype marked = createResized(plain, from, to - from);
        plain.free();
        return marked;
    }
}
