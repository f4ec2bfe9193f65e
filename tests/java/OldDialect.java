import java.util.ArrayList;
import java.util.List;
import mpi.*;

/** The dialect of mpiJava 1.2 and MPJ Express, on 3 ranks. */
final class OldDialect {
    static final Intracomm world = MPI.COMM_WORLD;
    static int rank, next, previous;

    static void offsets() {
        char[] text = ("..r" + rank).toCharArray();
        Request receive = world.Irecv(text, 0, 2, MPI.CHAR, previous, 3);
        world.Send(text, 2, 2, MPI.CHAR, next, 3);
        Status status = receive.Wait();
        Check.equal(new String(text), "r" + previous + "r" + rank);
        Check.equal(new int[] {status.source, status.tag}, new int[] {previous, 3});
        Check.refused(MPI.ERR_BUFFER, "index 3 to 4", () -> world.Send(text, 3, 2, MPI.CHAR, 0, 0));
        Check.refused(MPI.ERR_BUFFER, "offset is -1",
                      () -> world.Recv(text, -1, 1, MPI.CHAR, 0, 0));
        Check.refused(MPI.ERR_BUFFER, "has 4",
                      () -> world.Bcast(text, Integer.MAX_VALUE, Integer.MAX_VALUE, MPI.CHAR, 0));

        long[] pairs = {0, rank == 0 ? 5 : 1, rank, 0, 0};
        world.Allreduce(pairs, 1, pairs, 3, 1, MPI.LONG2, MPI.MINLOC);
        Check.equal(new long[] {pairs[3], pairs[4]}, new long[] {1, 1});

        Datatype spaced =
            Datatype.Struct(new int[] {1, 1}, new int[] {0, 2}, new Datatype[] {MPI.INT, MPI.UB});
        spaced.Commit();
        Check.equal(spaced.Extent(), 2);
        int[] all = new int[6];
        world.Allgather(new int[] {0, rank + 1}, 1, 1, MPI.INT, all, 1, 1, spaced);
        Check.equal(all, new int[] {0, 1, 0, 2, 0, 3});
    }

    static void objects() {
        Object[] sent = {"skipped", new ArrayList<>(List.of(rank)), null, new byte[200_000]};
        Object[] got = {"a", "b", "c", "d"};
        Request send = world.Isend(sent, 1, 3, MPI.OBJECT, next, 0);
        Check.equal(world.Probe(previous, 0).Get_count(MPI.OBJECT), 3);
        world.Irecv(got, 0, 4, MPI.OBJECT, previous, 0).Wait();
        send.Wait();
        Check.equal(got, new Object[] {List.of(previous), null, new byte[200_000], "d"});

        double[][] rows = rank == 2 ? new double[][] {{1}, {2, 2}, {3}} : new double[3][];
        world.Bcast(rows, 0, 3, MPI.OBJECT, 2);
        Check.equal(rows[1], new double[] {2, 2});
        double[][] mine = new double[1][];
        world.Scatter(rows, 0, 1, MPI.OBJECT, mine, 0, 1, MPI.OBJECT, 0);
        Check.equal(mine[0], rows[rank]);

        String[] names = {"r" + rank, null, null, null};
        world.Allgatherv(names, 0, 1, MPI.OBJECT, names, 1, new int[] {1, 1, 1},
                         new int[] {2, 1, 0}, MPI.OBJECT);
        Check.equal(names, new String[] {"r" + rank, "r2", "r1", "r0"});
        Op join = new Op(new User_function() {
            @Override
            public void Call(Object in, int at, Object inOut, int to, int count, Datatype type) {
                ((String[])inOut)[to] = ((String[])in)[at] + ((String[])inOut)[to];
            }
        }, false);
        world.Allreduce(names, 0, names, 1, 1, MPI.OBJECT, join);
        Check.equal(names[1], "r0r1r2");

        world.Send(new long[] {64, 8, 1}, 0, 3, MPI.LONG, next, 1);
        Check.refused(MPI.ERR_TYPE, "the sender used another",
                      () -> world.Recv(got, 0, 1, MPI.OBJECT, previous, 1));
        Check.refused(MPI.ERR_OTHER, "NotSerializable",
                      () -> world.Send(new Object[] {new Object()}, 0, 1, MPI.OBJECT, next, 1));
    }

    static void communicators() {
        Check.equal(world.Split(rank == 0 ? MPI.UNDEFINED : 0, 0) == null, rank == 0);
        Intercomm inter = world.Create_intercomm(world.Split(rank / 2, 0), 0, rank < 2 ? 2 : 0, 1);
        Check.equal(inter.Remote_group().Size(), inter.Remote_size());
        Check.equal(inter.Merge(rank == 2).Rank(), rank);
        Group others = world.Group().Range_excl(new int[][] {{0, 0, 1}});
        Check.equal(Group.Translate_ranks(others, new int[] {0, 1}, world.Group()),
                    new int[] {1, 2});
        Cartcomm line = world.Create_cart(new int[] {3}, new boolean[] {false}, false);
        Check.equal(line.Shift(0, 1).rank_dest, rank == 2 ? MPI.PROC_NULL : next);
        Graphcomm star = world.Create_graph(new int[] {2, 3, 4}, new int[] {1, 2, 0, 0}, false);
        Check.equal(star.Neighbours(0), new int[] {1, 2});
    }

    static void run() {
        rank = world.Rank();
        next = (rank + 1) % world.Size();
        previous = (rank + 2) % world.Size();
        offsets();
        objects();
        communicators();
    }
}
