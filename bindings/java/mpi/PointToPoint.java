package mpi;

import static mpi.Calls.*;

/** The part of Comm that is point-to-point, and packing. */
abstract class PointToPoint extends Attributed {
    private enum Send { STANDARD, BUFFERED, SYNCHRONOUS, READY }

    /** A send of more serialized bytes than this waits for its receive, as other large sends do. */
    private static final int BUFFERED_OBJECT_BYTES = 64 * 1024;

    PointToPoint(long handle) { super(handle, MPI_COMM_NULL, COMM); }

    private Request send(int mode, Send kind, Object buf, int count, Datatype type, int dest,
                         int tag) {
        try (Transfer t = new Transfer(mode)) {
            t.readers = dest == MPI.PROC_NULL ? 0 : 1;
            long data = t.send(buf, count, type);
            if (kind == Send.BUFFERED)
                return t.end(MPI_Bsend(mode, data, count, type.handle, dest, tag, handle));
            if (kind == Send.READY)
                return t.end(MPI_Rsend(mode, data, count, type.handle, dest, tag, handle));
            if (kind == Send.SYNCHRONOUS || t.serializedBytes() > BUFFERED_OBJECT_BYTES)
                return t.end(MPI_Ssend(mode, data, count, type.handle, dest, tag, handle));
            return t.end(MPI_Send(mode, data, count, type.handle, dest, tag, handle));
        }
    }

    public final void send(Object buf, int count, Datatype type, int dest, int tag) {
        send(BLOCKING, Send.STANDARD, buf, count, type, dest, tag);
    }

    public final Request iSend(Object buf, int count, Datatype type, int dest, int tag) {
        return send(NONBLOCKING, Send.STANDARD, buf, count, type, dest, tag);
    }

    public final Prequest sendInit(Object buf, int count, Datatype type, int dest, int tag) {
        return (Prequest)send(PERSISTENT, Send.STANDARD, buf, count, type, dest, tag);
    }

    public final void bSend(Object buf, int count, Datatype type, int dest, int tag) {
        send(BLOCKING, Send.BUFFERED, buf, count, type, dest, tag);
    }

    public final Request ibSend(Object buf, int count, Datatype type, int dest, int tag) {
        return send(NONBLOCKING, Send.BUFFERED, buf, count, type, dest, tag);
    }

    public final Prequest bSendInit(Object buf, int count, Datatype type, int dest, int tag) {
        return (Prequest)send(PERSISTENT, Send.BUFFERED, buf, count, type, dest, tag);
    }

    public final void sSend(Object buf, int count, Datatype type, int dest, int tag) {
        send(BLOCKING, Send.SYNCHRONOUS, buf, count, type, dest, tag);
    }

    public final Request isSend(Object buf, int count, Datatype type, int dest, int tag) {
        return send(NONBLOCKING, Send.SYNCHRONOUS, buf, count, type, dest, tag);
    }

    public final Prequest sSendInit(Object buf, int count, Datatype type, int dest, int tag) {
        return (Prequest)send(PERSISTENT, Send.SYNCHRONOUS, buf, count, type, dest, tag);
    }

    public final void rSend(Object buf, int count, Datatype type, int dest, int tag) {
        send(BLOCKING, Send.READY, buf, count, type, dest, tag);
    }

    public final Request irSend(Object buf, int count, Datatype type, int dest, int tag) {
        return send(NONBLOCKING, Send.READY, buf, count, type, dest, tag);
    }

    public final Prequest rSendInit(Object buf, int count, Datatype type, int dest, int tag) {
        return (Prequest)send(PERSISTENT, Send.READY, buf, count, type, dest, tag);
    }

    private Request recv(int mode, Status status, Object buf, int count, Datatype type, int source,
                         int tag) {
        try (Transfer t = new Transfer(mode, status)) {
            long data = t.receive(buf, count, type);
            return t.end(
                MPI_Recv(mode, data, count, type.handle, source, tag, handle, status.words));
        }
    }

    public final Status recv(Object buf, int count, Datatype type, int source, int tag) {
        Status status = new Status();
        recv(BLOCKING, status, buf, count, type, source, tag);
        return status.filled();
    }

    public final Request iRecv(Object buf, int count, Datatype type, int source, int tag) {
        return recv(NONBLOCKING, new Status(), buf, count, type, source, tag);
    }

    public final Prequest recvInit(Object buf, int count, Datatype type, int source, int tag) {
        return (Prequest)recv(PERSISTENT, new Status(), buf, count, type, source, tag);
    }

    public final Status sendRecv(Object sendbuf, int sendcount, Datatype sendtype, int dest,
                                 int sendtag, Object recvbuf, int recvcount, Datatype recvtype,
                                 int source, int recvtag) {
        try (Transfer t = new Transfer(BLOCKING, new Status())) {
            t.readers = dest == MPI.PROC_NULL ? 0 : 1;
            long in = t.receive(recvbuf, recvcount, recvtype),
                 out = t.send(sendbuf, sendcount, sendtype);
            t.end(MPI_Sendrecv(BLOCKING, out, sendcount, sendtype.handle, dest, sendtag, in,
                               recvcount, recvtype.handle, source, recvtag, handle,
                               t.status.words));
            return t.status.filled();
        }
    }

    public final Status sendRecvReplace(Object buf, int count, Datatype type, int dest, int sendtag,
                                        int source, int recvtag) {
        if (type == MPI.OBJECT) /* the tickets are a copy already */
            return sendRecv(buf, count, type, dest, sendtag, buf, count, type, source, recvtag);
        try (Transfer t = new Transfer(BLOCKING, new Status())) {
            t.end(MPI_Sendrecv_replace(BLOCKING, t.fill(buf, count, type), count, type.handle, dest,
                                       sendtag, source, recvtag, handle, t.status.words));
            return t.status.filled();
        }
    }

    public final Status probe(int source, int tag) {
        Status status = new Status();
        MPI_Probe(source, tag, handle, status.words);
        return status.filled();
    }

    /** Null if there is no such message yet. */
    public final Status iProbe(int source, int tag) {
        Status status = new Status();
        return MPI_Iprobe(source, tag, handle, status.words) ? status.filled() : null;
    }

    static Object at(Object buf, int offset) { return new Region.Offset(buf, offset); }

    public final int packSize(int count, Datatype type) {
        if (type == MPI.OBJECT)
            throw new MPIException(MPI.ERR_TYPE, "MPI.OBJECT cannot be packed");
        return MPI_Pack_size(count, type.pin(), handle);
    }

    /** Gives the position after the data. */
    public final int pack(Object inbuf, int count, Datatype type, byte[] outbuf, int position) {
        int size = packSize(count, type);
        try (Transfer t = new Transfer(BLOCKING)) {
            long packed = t.fill(at(outbuf, position), size, MPI.BYTE);
            int written =
                MPI_Pack(t.send(inbuf, count, type), count, type.handle, packed, size, 0, handle);
            t.store(null);
            return position + written;
        }
    }

    public final int unpack(byte[] inbuf, int position, Object outbuf, int count, Datatype type) {
        int size = packSize(count, type);
        try (Transfer t = new Transfer(BLOCKING)) {
            long packed = t.send(at(inbuf, position), size, MPI.BYTE);
            int read = MPI_Unpack(packed, size, 0, t.fill(outbuf, count, type), count, type.handle,
                                  handle);
            t.store(null);
            return position + read;
        }
    }

    /* The mpiJava dialect. */

    public final void Send(Object buf, int offset, int count, Datatype type, int dest, int tag) {
        send(at(buf, offset), count, type, dest, tag);
    }

    public final Request Isend(Object buf, int offset, int count, Datatype type, int dest,
                               int tag) {
        return iSend(at(buf, offset), count, type, dest, tag);
    }

    public final Prequest Send_init(Object buf, int offset, int count, Datatype type, int dest,
                                    int tag) {
        return sendInit(at(buf, offset), count, type, dest, tag);
    }

    public final void Bsend(Object buf, int offset, int count, Datatype type, int dest, int tag) {
        bSend(at(buf, offset), count, type, dest, tag);
    }

    public final Request Ibsend(Object buf, int offset, int count, Datatype type, int dest,
                                int tag) {
        return ibSend(at(buf, offset), count, type, dest, tag);
    }

    public final Prequest Bsend_init(Object buf, int offset, int count, Datatype type, int dest,
                                     int tag) {
        return bSendInit(at(buf, offset), count, type, dest, tag);
    }

    public final void Ssend(Object buf, int offset, int count, Datatype type, int dest, int tag) {
        sSend(at(buf, offset), count, type, dest, tag);
    }

    public final Request Issend(Object buf, int offset, int count, Datatype type, int dest,
                                int tag) {
        return isSend(at(buf, offset), count, type, dest, tag);
    }

    public final Prequest Ssend_init(Object buf, int offset, int count, Datatype type, int dest,
                                     int tag) {
        return sSendInit(at(buf, offset), count, type, dest, tag);
    }

    public final void Rsend(Object buf, int offset, int count, Datatype type, int dest, int tag) {
        rSend(at(buf, offset), count, type, dest, tag);
    }

    public final Request Irsend(Object buf, int offset, int count, Datatype type, int dest,
                                int tag) {
        return irSend(at(buf, offset), count, type, dest, tag);
    }

    public final Prequest Rsend_init(Object buf, int offset, int count, Datatype type, int dest,
                                     int tag) {
        return rSendInit(at(buf, offset), count, type, dest, tag);
    }

    public final Status Recv(Object buf, int offset, int count, Datatype type, int source,
                             int tag) {
        return recv(at(buf, offset), count, type, source, tag);
    }

    public final Request Irecv(Object buf, int offset, int count, Datatype type, int source,
                               int tag) {
        return iRecv(at(buf, offset), count, type, source, tag);
    }

    public final Prequest Recv_init(Object buf, int offset, int count, Datatype type, int source,
                                    int tag) {
        return recvInit(at(buf, offset), count, type, source, tag);
    }

    public final Status Sendrecv(Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
                                 int dest, int sendtag, Object recvbuf, int recvoffset,
                                 int recvcount, Datatype recvtype, int source, int recvtag) {
        return sendRecv(at(sendbuf, sendoffset), sendcount, sendtype, dest, sendtag,
                        at(recvbuf, recvoffset), recvcount, recvtype, source, recvtag);
    }

    public final Status Sendrecv_replace(Object buf, int offset, int count, Datatype type, int dest,
                                         int sendtag, int source, int recvtag) {
        return sendRecvReplace(at(buf, offset), count, type, dest, sendtag, source, recvtag);
    }

    public final Status Probe(int source, int tag) { return probe(source, tag); }
    public final Status Iprobe(int source, int tag) { return iProbe(source, tag); }
    public final int Pack_size(int count, Datatype type) { return packSize(count, type); }

    public final int Pack(Object inbuf, int offset, int count, Datatype type, byte[] outbuf,
                          int position) {
        return pack(at(inbuf, offset), count, type, outbuf, position);
    }

    public final int Unpack(byte[] inbuf, int position, Object outbuf, int offset, int count,
                            Datatype type) {
        return unpack(inbuf, position, at(outbuf, offset), count, type);
    }
}
