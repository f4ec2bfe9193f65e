package mpi;

import static mpi.Calls.*;

/** A communicator of one group. */
public class Intracomm extends Comm {
    Intracomm(long handle) { super(handle); }

    @Override
    Comm sibling(long newHandle) {
        return new Intracomm(newHandle);
    }

    @Override
    public Intracomm dup() {
        return (Intracomm)super.dup();
    }

    @Override
    public Intracomm iDup() {
        return (Intracomm)super.iDup();
    }

    @Override
    public Intracomm dupWithInfo(Info info) {
        return (Intracomm)super.dupWithInfo(info);
    }

    @Override
    public Intracomm clone() {
        return dup();
    }

    public final Intracomm split(int color, int key) {
        return new Intracomm(MPI_Comm_split(handle, color, key));
    }

    public final Intracomm splitType(int splitType, int key, Info info) {
        return new Intracomm(MPI_Comm_split_type(handle, splitType, key, Info.handleOf(info)));
    }

    public final Intracomm create(Group group) {
        return new Intracomm(MPI_Comm_create(handle, group.pin()));
    }

    public final Intracomm createGroup(Group group, int tag) {
        return new Intracomm(MPI_Comm_create_group(handle, group.pin(), tag));
    }

    public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) {
        int[] flags = Native.atLeast(dims.length, Native.toC(periods), "periods");
        return new Cartcomm(MPI_Cart_create(handle, dims.length, dims, flags, reorder));
    }

    public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) {
        GraphComm.checkEdges(index, edges);
        return new Graphcomm(MPI_Graph_create(handle, index.length, index, edges, reorder));
    }

    public final GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations,
                                           Info info, boolean reorder) {
        return createDistGraph(sources, degrees, destinations, null, info, reorder);
    }

    private static int[] checkWeights(int[] weights, int edges) {
        return weights == null ? null : Native.atLeast(edges, weights, "the array of weights");
    }

    public final GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations,
                                           int[] weights, Info info, boolean reorder) {
        Native.atLeast(sources.length, degrees, "degrees");
        int edges = 0;
        for (int i = 0; i < sources.length; i++)
            edges = Math.addExact(edges, Math.max(degrees[i], 0));
        Native.atLeast(edges, destinations, "destinations");
        return new Graphcomm(MPI_Dist_graph_create(handle, sources.length, sources, degrees,
                                                   destinations, checkWeights(weights, edges),
                                                   Info.handleOf(info), reorder));
    }

    public final GraphComm createDistGraphAdjacent(int[] sources, int[] destinations, Info info,
                                                   boolean reorder) {
        return createDistGraphAdjacent(sources, null, destinations, null, info, reorder);
    }

    public final GraphComm createDistGraphAdjacent(int[] sources, int[] sourceWeights,
                                                   int[] destinations, int[] destWeights, Info info,
                                                   boolean reorder) {
        return new Graphcomm(MPI_Dist_graph_create_adjacent(
            handle, sources.length, sources, checkWeights(sourceWeights, sources.length),
            destinations.length, destinations, checkWeights(destWeights, destinations.length),
            Info.handleOf(info), reorder));
    }

    /** A C array of strings that ends with a null pointer, and lasts as long as the transfer. */
    private static long toC(Transfer t, String[] words) {
        long[] pointers = new long[words == null ? 1 : words.length + 1];
        for (int i = 0; i < pointers.length - 1; i++) {
            byte[] word = Native.toC(words[i]);
            pointers[i] = t.send(word, word.length, MPI.BYTE);
        }
        return t.send(pointers, pointers.length, MPI.LONG);
    }

    /** Only the root knows how many codes there will be, so the others' array stays as it is. */
    private int[] codesFor(int root, long processes, int[] errcodes) {
        if (errcodes == null || !isRoot(root))
            return null;
        return Native.atLeast(Math.toIntExact(processes), errcodes, "errcodes");
    }

    public final Intercomm spawn(String command, String[] argv, int maxprocs, Info info, int root,
                                 int[] errcodes) {
        try (Transfer t = new Transfer(BLOCKING)) {
            return new Intercomm(MPI_Comm_spawn(Native.toC(command), toC(t, argv), maxprocs,
                                                Info.handleOf(info), root, handle,
                                                codesFor(root, maxprocs, errcodes)));
        }
    }

    public final Intercomm spawnMultiple(String[] commands, String[][] argv, int[] maxprocs,
                                         Info[] info, int root, int[] errcodes) {
        int count = isRoot(root) ? commands.length : 0;
        long[] lists = new long[count], hints = new long[count];
        long processes = 0;
        try (Transfer t = new Transfer(BLOCKING)) {
            for (int i = 0; i < count; i++) {
                lists[i] = toC(t, argv == null ? null : argv[i]);
                hints[i] = Info.handleOf(info == null ? null : info[i]);
                processes += Math.max(maxprocs[i], 0);
            }
            return new Intercomm(MPI_Comm_spawn_multiple(
                count, toC(t, count > 0 ? commands : null), t.send(lists, count, MPI.LONG),
                maxprocs, hints, root, handle, codesFor(root, processes, errcodes)));
        }
    }

    public static String openPort(Info info) {
        byte[] port = new byte[MPI.MAX_PORT_NAME];
        MPI_Open_port(Info.handleOf(info), port);
        return Native.fromC(port);
    }

    public static String lookupName(String service, Info info) {
        byte[] port = new byte[MPI.MAX_PORT_NAME];
        MPI_Lookup_name(Native.toC(service), Info.handleOf(info), port);
        return Native.fromC(port);
    }

    public static void publishName(String service, Info info, String port) {
        MPI_Publish_name(Native.toC(service), Info.handleOf(info), Native.toC(port));
    }

    public static void unpublishName(String service, Info info, String port) {
        MPI_Unpublish_name(Native.toC(service), Info.handleOf(info), Native.toC(port));
    }

    public final Intercomm accept(String port, Info info, int root) {
        return new Intercomm(MPI_Comm_accept(Native.toC(port), Info.handleOf(info), root, handle));
    }

    public final Intercomm connect(String port, Info info, int root) {
        return new Intercomm(MPI_Comm_connect(Native.toC(port), Info.handleOf(info), root, handle));
    }

    public static String openPort() { return openPort(null); }
    public static void closePort(String port) { MPI_Close_port(Native.toC(port)); }
    public static String lookupName(String service) { return lookupName(service, null); }
    public static void publishName(String service, String port) {
        publishName(service, null, port);
    }
    public static void unpublishName(String service, String port) {
        unpublishName(service, null, port);
    }
    public final Intercomm accept(String port, int root) { return accept(port, null, root); }
    public final Intercomm connect(String port, int root) { return connect(port, null, root); }

    /* The mpiJava dialect. */

    public final Intracomm Split(int color, int key) { return orNull(split(color, key)); }
    public final Intracomm Create(Group group) { return orNull(create(group)); }
    public final Intracomm Creat(Group group) {
        return Create(group);
    } /* so mpiJava 1.2 spells it */

    public final Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) {
        return (Cartcomm)orNull(createCart(dims, periods, reorder));
    }

    public final Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
        return (Graphcomm)orNull(createGraph(index, edges, reorder));
    }
}
