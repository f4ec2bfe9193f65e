package mpi;

import static mpi.Calls.*;

/** A message that a probe has taken out of matching, for this object to receive. */
public final class Message extends Handle {
    public Message() { super(MPI_MESSAGE_NULL, MPI_MESSAGE_NULL); }

    public boolean isNoProc() { return handle == MPI_MESSAGE_NO_PROC; }

    public Status mProbe(int source, int tag, Comm comm) {
        Status status = new Status();
        handle = MPI_Mprobe(source, tag, comm.handle, status.words);
        return status.filled();
    }

    /** Null if there is no such message yet. */
    public Status imProbe(int source, int tag, Comm comm) {
        Status status = new Status();
        long[] result = MPI_Improbe(source, tag, comm.handle, status.words);
        if (result[0] == 0)
            return null;
        handle = result[1];
        return status.filled();
    }

    private Request receive(int mode, Status status, Object buf, int count, Datatype type) {
        try (Transfer t = new Transfer(mode, status)) {
            long request = MPI_Mrecv(mode, t.receive(buf, count, type), count, type.handle, handle,
                                     status.words);
            handle = MPI_MESSAGE_NULL;
            return t.end(request);
        }
    }

    public Status mRecv(Object buf, int count, Datatype type) {
        Status status = new Status();
        receive(BLOCKING, status, buf, count, type);
        return status.filled();
    }

    public Request imRecv(Object buf, int count, Datatype type) {
        return receive(NONBLOCKING, new Status(), buf, count, type);
    }
}
