package mpi;

/** An object that lasts until the program frees it; the garbage collector never does. */
public interface Freeable {
    void free();
}
