import java.util.Arrays;
import java.util.Objects;
import mpi.MPIException;

/** Assertions. A failure is an uncaught error, which ends the job. */
final class Check {
    static void equal(Object actual, Object expected) {
        if (!Objects.deepEquals(actual, expected))
            throw new AssertionError("[actual, expected] = " +
                                     Arrays.deepToString(new Object[] {actual, expected}));
    }

    static void refused(int errorClass, String words, Runnable call) {
        try {
            call.run();
        } catch (MPIException error) {
            if (error.getErrorClass() == errorClass && error.getMessage().contains(words))
                return;
            throw error;
        }
        throw new AssertionError("no exception with: " + words);
    }
}
