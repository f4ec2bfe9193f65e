import mpi.*;

/** Runs the part that its argument names. */
public final class Main {
    public static void main(String[] args) {
        Check.refused(MPI.ERR_OTHER, "before MPI.Init", () -> MPI.COMM_WORLD.getRank());
        String part = MPI.Init(args)[0];
        if (part.equals("dialects")) {
            OldDialect.run();
            NewDialect.run();
        } else if (part.equals("child")) {
            NewDialect.child();
        } else {
            int other = 1 - MPI.COMM_WORLD.Rank();
            MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, other, 0); /* deadlock */
        }
        MPI.Finalize();
        System.out.println("finished " + part);
    }
}
