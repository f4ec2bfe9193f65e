import java.util.concurrent.locks.LockSupport;
import mpi.*;

/** Runs the part that its argument names. */
public final class Main {
    /** Every rank sleeps in MPI, but that is no deadlock. */
    static void waitForOwnThread() {
        Thread late = new Thread(() -> {
            LockSupport.parkNanos(700_000_000);
            MPI.COMM_SELF.send(new int[1], 1, MPI.INT, 0, 0);
        });
        late.setDaemon(true);
        late.start();
        MPI.COMM_SELF.recv(new int[1], 1, MPI.INT, 0, 0);
        while (late.isAlive())
            Thread.yield();
    }

    public static void main(String[] args) {
        Check.refused(MPI.ERR_OTHER, "before MPI.Init", () -> MPI.COMM_WORLD.getRank());
        String part = MPI.Init(args)[0];
        if (part.equals("dialects")) {
            OldDialect.run();
            NewDialect.run();
        } else if (part.equals("child")) {
            NewDialect.child();
        } else if (part.equals("late")) {
            waitForOwnThread();
        } else if (part.equals("thrown")) {
            if (MPI.COMM_WORLD.Rank() == 1)
                MPI.COMM_WORLD.send(new int[1], 1, MPI.INT, 7, 0); /* bad rank */
        } else {
            int other = 1 - MPI.COMM_WORLD.Rank();
            MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, other, 0); /* deadlock */
        }
        MPI.Finalize();
        System.out.println("finished " + part);
    }
}
