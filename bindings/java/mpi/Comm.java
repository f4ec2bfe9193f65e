package mpi;

import static mpi.Calls.*;

/** A communicator. Its superclasses hold the calls that move data, a chapter each. */
public class Comm extends OldCollectives implements Cloneable, Freeable {
    public static final int TYPE_SHARED = MPI.COMM_TYPE_SHARED;

    private Request creation; /* of a communicator from iDup */

    Comm(long handle) { super(handle); }

    /** A communicator of this one's class. */
    Comm sibling(long newHandle) { return new Comm(newHandle); }

    public final int getRank() { return MPI_Comm_rank(handle); }
    public final int getSize() { return MPI_Comm_size(handle); }
    public final Group getGroup() { return new Group(MPI_Comm_group(handle)); }
    public final boolean isInter() { return MPI_Comm_test_inter(handle); }
    public final int getTopology() { return MPI_Topo_test(handle); }
    public static int compare(Comm a, Comm b) { return MPI_Comm_compare(a.handle, b.handle); }
    public final void free() { handle = MPI_Comm_free(handle); }
    public final void disconnect() { handle = MPI_Comm_disconnect(handle); }
    public final void abort(int code) { Native.abort(handle, code); }

    public Comm dup() { return sibling(MPI_Comm_dup(handle)); }
    public Comm dupWithInfo(Info info) {
        return sibling(MPI_Comm_dup_with_info(handle, Info.handleOf(info)));
    }

    @Override
    public Comm clone() {
        return dup();
    }

    /** The new communicator may be used once its getRequest() is complete. */
    public Comm iDup() {
        long[] result = MPI_Comm_idup(handle);
        Comm copy = sibling(result[0]);
        copy.creation = new Request(result[1], null);
        return copy;
    }

    public final Request getRequest() { return creation; }

    /** This communicator is the one through which the two leaders talk. */
    public final Intercomm createIntercomm(Comm local, int localLeader, int remoteLeader, int tag) {
        return new Intercomm(
            MPI_Intercomm_create(local.handle, localLeader, handle, remoteLeader, tag));
    }

    public final void setInfo(Info info) { MPI_Comm_set_info(handle, Info.handleOf(info)); }
    public final Info getInfo() { return new Info(MPI_Comm_get_info(handle)); }
    public final void setName(String name) { MPI_Comm_set_name(handle, Native.toC(name)); }

    public final String getName() {
        byte[] name = new byte[MPI.MAX_OBJECT_NAME];
        MPI_Comm_get_name(handle, name);
        return Native.fromC(name);
    }

    public final void setErrhandler(Errhandler handler) {
        MPI_Comm_set_errhandler(handle, handler.handle);
    }
    public final Errhandler getErrhandler() {
        return Errhandler.of(MPI_Comm_get_errhandler(handle));
    }
    public final void callErrhandler(int code) { MPI_Comm_call_errhandler(handle, code); }

    public static int createKeyval() { return newKeyval(COMM); }
    public static void freeKeyval(int keyval) { MPI_Comm_free_keyval(keyval); }
    public final void deleteAttr(int keyval) { MPI_Comm_delete_attr(handle, keyval); }

    /* The mpiJava dialect. Where a rank gets no communicator, its constructors give null. */

    static <T extends Comm> T orNull(T comm) { return comm.isNull() ? null : comm; }

    public final int Rank() { return getRank(); }
    public final int Size() { return getSize(); }
    public final Group Group() { return getGroup(); }
    public final boolean Test_inter() { return isInter(); }
    public final int Topo_test() { return getTopology(); }
    public static int Compare(Comm a, Comm b) { return compare(a, b); }
    public final void Free() { free(); }
    public final boolean Is_null() { return isNull(); }
    public final void Abort(int code) { abort(code); }
    public final int Attr_get(int keyval) { return (Integer)getAttr(keyval); }
    public final void Errhandler_set(Errhandler handler) { setErrhandler(handler); }
    public final Errhandler Errorhandler_get() { return getErrhandler(); }

    public final Intercomm Create_intercomm(Comm local, int localLeader, int remoteLeader,
                                            int tag) {
        return createIntercomm(local, localLeader, remoteLeader, tag);
    }
}
