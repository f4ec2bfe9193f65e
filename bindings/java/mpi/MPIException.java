package mpi;

/** What every call throws on an error. It is unchecked, so a program may declare it or not. */
public class MPIException extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final int code, errorClass;

    public MPIException(String message) { this(MPI.ERR_OTHER, message); }

    public MPIException(Throwable cause) {
        this(MPI.ERR_OTHER, cause.toString());
        initCause(cause);
    }

    MPIException(int errorClass, String message) { this(errorClass, errorClass, message); }

    MPIException(int code, int errorClass, String message) {
        super(message);
        this.code = code;
        this.errorClass = errorClass;
    }

    public int getErrorCode() { return code; }
    public int getErrorClass() { return errorClass; }
}
