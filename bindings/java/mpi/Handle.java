package mpi;

/** An MPI object. Two are equal if they stand for the same one. */
abstract class Handle {
    long handle;
    private final long nullHandle;
    private final int hash;

    Handle(long handle, long nullHandle) {
        this.handle = handle;
        this.nullHandle = nullHandle;
        hash = Long.hashCode(handle);
    }

    /** For a group, datatype or operator that nothing else keeps alive during a call. */
    final long pin() { return Dropped.pin(this); }

    public boolean isNull() { return handle == nullHandle; }

    @Override
    public boolean equals(Object other) {
        return other instanceof Handle && ((Handle)other).handle == handle;
    }

    /** Freeing changes the handle, but must not lose the object in a hash table. */
    @Override
    public int hashCode() {
        return hash;
    }
}
