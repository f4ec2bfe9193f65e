import java.io.Serializable;
import mpi.*;

/** Prints its arguments, after they have travelled in an object of its own class. */
public final class Hello implements Serializable {
    String text;

    public static void main(String[] args) {
        MPI.Init(args);
        Hello[] objects = {new Hello()};
        objects[0].text = String.join("|", args) + System.getProperty("suffix", "");
        MPI.COMM_SELF.sendRecvReplace(objects, 1, MPI.OBJECT, 0, 0, 0, 0);
        System.out.println(objects[0].text);
        MPI.Finalize();
    }
}
