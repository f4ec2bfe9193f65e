package mpi;

import static mpi.Calls.*;

/** A communicator between two groups. */
public final class Intercomm extends Comm {
    private static boolean parentThrows;

    Intercomm(long handle) { super(handle); }

    @Override
    Comm sibling(long newHandle) {
        return new Intercomm(newHandle);
    }

    @Override
    public Intercomm dup() {
        return (Intercomm)super.dup();
    }

    @Override
    public Intercomm iDup() {
        return (Intercomm)super.iDup();
    }

    @Override
    public Intercomm dupWithInfo(Info info) {
        return (Intercomm)super.dupWithInfo(info);
    }

    @Override
    public Intercomm clone() {
        return dup();
    }

    public int getRemoteSize() { return MPI_Comm_remote_size(handle); }
    public Group getRemoteGroup() { return new Group(MPI_Comm_remote_group(handle)); }
    public Intracomm merge(boolean high) {
        return new Intracomm(MPI_Intercomm_merge(handle, high));
    }
    public Intercomm split(int color, int key) {
        return new Intercomm(MPI_Comm_split(handle, color, key));
    }
    public Intercomm create(Group group) {
        return new Intercomm(MPI_Comm_create(handle, group.pin()));
    }

    /** A null communicator unless this process was spawned. */
    public static Intercomm getParent() {
        Intercomm parent = new Intercomm(MPI_Comm_get_parent());
        if (!parent.isNull() && !parentThrows)
            parent.setErrhandler(MPI.ERRORS_RETURN);
        parentThrows = true;
        return parent;
    }

    /* The mpiJava dialect. */

    public int Remote_size() { return getRemoteSize(); }
    public Group Remote_group() { return getRemoteGroup(); }
    public Intracomm Merge(boolean high) { return merge(high); }
}
