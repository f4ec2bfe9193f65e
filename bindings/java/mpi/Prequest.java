package mpi;

import static mpi.Calls.*;

/** A persistent request. Each start reads the array afresh. */
public final class Prequest extends Request {
    Prequest(long handle, Transfer transfer) {
        super(handle, transfer);
        active = false;
    }

    public void start() {
        if (!active && transfer != null)
            transfer.load();
        handle = MPI_Start(handle);
        active = true;
    }

    public static void startAll(Prequest[] requests) {
        for (Prequest request : requests)
            request.start();
    }

    public void Start() { start(); }
    public static void Startall(Prequest[] requests) { startAll(requests); }
}
