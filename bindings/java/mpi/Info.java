package mpi;

import static mpi.Calls.*;

/** Hints: keys with string values. */
public final class Info extends Handle implements Cloneable, Freeable {
    Info(long handle) { super(handle, MPI_INFO_NULL); }

    public Info() { this(MPI_Info_create()); }

    /** Java's null is MPI.INFO_NULL too. */
    static long handleOf(Info info) { return info == null ? MPI_INFO_NULL : info.handle; }

    public static Info newEnv() { return MPI.INFO_ENV.dup(); }
    public void set(String key, String value) {
        MPI_Info_set(handle, Native.toC(key), Native.toC(value));
    }
    public void delete(String key) { MPI_Info_delete(handle, Native.toC(key)); }
    public int size() { return MPI_Info_get_nkeys(handle); }
    public Info dup() { return new Info(MPI_Info_dup(handle)); }
    public void free() { handle = MPI_Info_free(handle); }

    @Override
    public Info clone() {
        return dup();
    }

    /** Null if the key is absent. */
    public String get(String key) {
        byte[] value = new byte[MPI.MAX_INFO_VAL + 1];
        boolean found = MPI_Info_get(handle, Native.toC(key), MPI.MAX_INFO_VAL, value);
        return found ? Native.fromC(value) : null;
    }

    public String getKey(int index) {
        byte[] key = new byte[MPI.MAX_INFO_KEY];
        MPI_Info_get_nthkey(handle, index, key);
        return Native.fromC(key);
    }
}
