package mpi;

import static mpi.Calls.*;

/** A file that the ranks of a communicator have opened together. */
public final class File extends Handle {
    private enum Access { OWN, ALL, AT, AT_ALL, SHARED, ORDERED }

    private static final boolean READ = true, WRITE = false;

    private Status split; /* of the split collective that has begun */
    private FileView view = new FileView(0, MPI.BYTE, MPI.BYTE, "native");

    public File(Comm comm, String name, int amode) { this(comm, name, amode, null); }

    public File(Comm comm, String name, int amode, Info info) {
        super(MPI_File_open(comm.handle, Native.toC(name), amode, Info.handleOf(info)),
              MPI_FILE_NULL);
    }

    public void close() { handle = MPI_File_close(handle); }
    public static void delete(String name) { delete(name, null); }
    public static void delete(String name, Info info) {
        MPI_File_delete(Native.toC(name), Info.handleOf(info));
    }

    public void setSize(long size) { MPI_File_set_size(handle, size); }
    public long getSize() { return MPI_File_get_size(handle); }
    public void preallocate(long size) { MPI_File_preallocate(handle, size); }
    public Group getGroup() { return new Group(MPI_File_get_group(handle)); }
    public int getAMode() { return MPI_File_get_amode(handle); }
    public void setInfo(Info info) { MPI_File_set_info(handle, Info.handleOf(info)); }
    public Info getInfo() { return new Info(MPI_File_get_info(handle)); }
    public void setAtomicity(boolean atomic) { MPI_File_set_atomicity(handle, atomic); }
    public boolean getAtomicity() { return MPI_File_get_atomicity(handle); }
    public void sync() { MPI_File_sync(handle); }
    public void seek(long offset, int whence) { MPI_File_seek(handle, offset, whence); }
    public void seekShared(long offset, int whence) {
        MPI_File_seek_shared(handle, offset, whence);
    }
    public long getPosition() { return MPI_File_get_position(handle); }
    public long getPositionShared() { return MPI_File_get_position_shared(handle); }
    public long getByteOffset(long offset) { return MPI_File_get_byte_offset(handle, offset); }
    public void setErrhandler(Errhandler handler) {
        MPI_File_set_errhandler(handle, handler.handle);
    }
    public Errhandler getErrhandler() { return Errhandler.of(MPI_File_get_errhandler(handle)); }
    public void callErrhandler(int code) { MPI_File_call_errhandler(handle, code); }

    public int getTypeExtent(Datatype type) {
        return Math.toIntExact(MPI_File_get_type_extent(handle, type.pin()) / type.element.size);
    }

    public void setView(long disp, Datatype etype, Datatype filetype, String datarep) {
        setView(disp, etype, filetype, datarep, null);
    }

    public void setView(long disp, Datatype etype, Datatype filetype, String datarep, Info info) {
        MPI_File_set_view(handle, disp, etype.pin(), filetype.pin(), Native.toC(datarep),
                          Info.handleOf(info));
        view = new FileView(disp == MPI.DISPLACEMENT_CURRENT ? getByteOffset(0) : disp, etype,
                            filetype, datarep);
    }

    public FileView getView() { return view; }

    private long read(int mode, Access access, long offset, long data, int count, long type,
                      int[] status) {
        switch (access) {
        case OWN:
            return MPI_File_read(mode, handle, data, count, type, status);
        case ALL:
            return MPI_File_read_all(mode, handle, data, count, type, status);
        case AT:
            return MPI_File_read_at(mode, handle, offset, data, count, type, status);
        case AT_ALL:
            return MPI_File_read_at_all(mode, handle, offset, data, count, type, status);
        case SHARED:
            return MPI_File_read_shared(mode, handle, data, count, type, status);
        default:
            MPI_File_read_ordered(handle, data, count, type, status);
            return MPI_REQUEST_NULL;
        }
    }

    private long write(int mode, Access access, long offset, long data, int count, long type,
                       int[] status) {
        switch (access) {
        case OWN:
            return MPI_File_write(mode, handle, data, count, type, status);
        case ALL:
            return MPI_File_write_all(mode, handle, data, count, type, status);
        case AT:
            return MPI_File_write_at(mode, handle, offset, data, count, type, status);
        case AT_ALL:
            return MPI_File_write_at_all(mode, handle, offset, data, count, type, status);
        case SHARED:
            return MPI_File_write_shared(mode, handle, data, count, type, status);
        default:
            MPI_File_write_ordered(handle, data, count, type, status);
            return MPI_REQUEST_NULL;
        }
    }

    private Request transfer(int mode, Status status, boolean reads, Access access, long offset,
                             Object buf, int count, Datatype type) {
        if (type == MPI.OBJECT)
            throw new MPIException(MPI.ERR_TYPE, "a file cannot hold MPI.OBJECT");
        try (Transfer t = new Transfer(mode, status)) {
            long data = reads ? t.receive(buf, count, type) : t.send(buf, count, type);
            return t.end(reads
                             ? read(mode, access, offset, data, count, type.handle, status.words)
                             : write(mode, access, offset, data, count, type.handle, status.words));
        }
    }

    private Status run(boolean reads, Access access, long offset, Object buf, int count,
                       Datatype type) {
        Status status = new Status();
        transfer(BLOCKING, status, reads, access, offset, buf, count, type);
        return status.filled();
    }

    private Request start(boolean reads, Access access, long offset, Object buf, int count,
                          Datatype type) {
        return transfer(NONBLOCKING, new Status(), reads, access, offset, buf, count, type);
    }

    /** The standard lets a split collective do all its work when it begins. */
    private void begin(boolean reads, Access access, long offset, Object buf, int count,
                       Datatype type) {
        if (split != null)
            throw new MPIException("the file's last split collective has not ended");
        split = run(reads, access, offset, buf, count, type);
    }

    private Status end() {
        Status status = split;
        if (status == null)
            throw new MPIException("no split collective has begun on the file");
        split = null;
        return status;
    }

    public Status read(Object buf, int count, Datatype type) {
        return run(READ, Access.OWN, 0, buf, count, type);
    }

    public Request iRead(Object buf, int count, Datatype type) {
        return start(READ, Access.OWN, 0, buf, count, type);
    }

    public Status readAll(Object buf, int count, Datatype type) {
        return run(READ, Access.ALL, 0, buf, count, type);
    }

    public Request iReadAll(Object buf, int count, Datatype type) {
        return start(READ, Access.ALL, 0, buf, count, type);
    }

    public void readAllBegin(Object buf, int count, Datatype type) {
        begin(READ, Access.ALL, 0, buf, count, type);
    }

    public Status readAllEnd(Object buf) { return end(); }

    public Status readAt(long offset, Object buf, int count, Datatype type) {
        return run(READ, Access.AT, offset, buf, count, type);
    }

    public Request iReadAt(long offset, Object buf, int count, Datatype type) {
        return start(READ, Access.AT, offset, buf, count, type);
    }

    public Status readAtAll(long offset, Object buf, int count, Datatype type) {
        return run(READ, Access.AT_ALL, offset, buf, count, type);
    }

    public Request iReadAtAll(long offset, Object buf, int count, Datatype type) {
        return start(READ, Access.AT_ALL, offset, buf, count, type);
    }

    public void readAtAllBegin(long offset, Object buf, int count, Datatype type) {
        begin(READ, Access.AT_ALL, offset, buf, count, type);
    }

    public Status readAtAllEnd(Object buf) { return end(); }

    public Status readShared(Object buf, int count, Datatype type) {
        return run(READ, Access.SHARED, 0, buf, count, type);
    }

    public Request iReadShared(Object buf, int count, Datatype type) {
        return start(READ, Access.SHARED, 0, buf, count, type);
    }

    public Status readOrdered(Object buf, int count, Datatype type) {
        return run(READ, Access.ORDERED, 0, buf, count, type);
    }

    public void readOrderedBegin(Object buf, int count, Datatype type) {
        begin(READ, Access.ORDERED, 0, buf, count, type);
    }

    public Status readOrderedEnd(Object buf) { return end(); }

    public Status write(Object buf, int count, Datatype type) {
        return run(WRITE, Access.OWN, 0, buf, count, type);
    }

    public Request iWrite(Object buf, int count, Datatype type) {
        return start(WRITE, Access.OWN, 0, buf, count, type);
    }

    public Status writeAll(Object buf, int count, Datatype type) {
        return run(WRITE, Access.ALL, 0, buf, count, type);
    }

    public Request iWriteAll(Object buf, int count, Datatype type) {
        return start(WRITE, Access.ALL, 0, buf, count, type);
    }

    public void writeAllBegin(Object buf, int count, Datatype type) {
        begin(WRITE, Access.ALL, 0, buf, count, type);
    }

    public Status writeAllEnd(Object buf) { return end(); }

    public Status writeAt(long offset, Object buf, int count, Datatype type) {
        return run(WRITE, Access.AT, offset, buf, count, type);
    }

    public Request iWriteAt(long offset, Object buf, int count, Datatype type) {
        return start(WRITE, Access.AT, offset, buf, count, type);
    }

    public Status writeAtAll(long offset, Object buf, int count, Datatype type) {
        return run(WRITE, Access.AT_ALL, offset, buf, count, type);
    }

    public Request iWriteAtAll(long offset, Object buf, int count, Datatype type) {
        return start(WRITE, Access.AT_ALL, offset, buf, count, type);
    }

    public void writeAtAllBegin(long offset, Object buf, int count, Datatype type) {
        begin(WRITE, Access.AT_ALL, offset, buf, count, type);
    }

    public Status writeAtAllEnd(Object buf) { return end(); }

    public Status writeShared(Object buf, int count, Datatype type) {
        return run(WRITE, Access.SHARED, 0, buf, count, type);
    }

    public Request iWriteShared(Object buf, int count, Datatype type) {
        return start(WRITE, Access.SHARED, 0, buf, count, type);
    }

    public Status writeOrdered(Object buf, int count, Datatype type) {
        return run(WRITE, Access.ORDERED, 0, buf, count, type);
    }

    public void writeOrderedBegin(Object buf, int count, Datatype type) {
        begin(WRITE, Access.ORDERED, 0, buf, count, type);
    }

    public Status writeOrderedEnd(Object buf) { return end(); }
}
