package mpi;

import static mpi.Calls.*;

/** MPI.ERRORS_RETURN, which throws and is the default; or one that ends the job with a report. */
public final class Errhandler {
    final long handle;

    Errhandler(long handle) { this.handle = handle; }

    static Errhandler of(long handle) {
        if (handle == MPI_ERRORS_RETURN)
            return MPI.ERRORS_RETURN;
        if (handle == MPI_ERRORS_ABORT)
            return MPI.ERRORS_ABORT;
        return handle == MPI_ERRORS_ARE_FATAL ? MPI.ERRORS_ARE_FATAL : new Errhandler(handle);
    }
}
