package mpi;

import static mpi.Calls.*;

/** An ordered set of processes. */
public final class Group extends Handle implements Freeable {
    private final Dropped watcher;

    Group(long handle) {
        super(handle, MPI_GROUP_NULL);
        watcher = isNull() || handle == MPI_GROUP_EMPTY ? null : Dropped.watch(this);
    }

    public int getSize() { return MPI_Group_size(pin()); }
    public int getRank() { return MPI_Group_rank(pin()); }
    public void free() {
        Dropped.forget(watcher);
        handle = MPI_Group_free(handle);
    }
    public Group incl(int[] ranks) { return new Group(MPI_Group_incl(pin(), ranks.length, ranks)); }
    public Group excl(int[] ranks) { return new Group(MPI_Group_excl(pin(), ranks.length, ranks)); }

    private static int[] flatten(int[][] ranges) {
        int[] flat = new int[3 * ranges.length];
        for (int i = 0; i < ranges.length; i++)
            System.arraycopy(Native.atLeast(3, ranges[i], "a range"), 0, flat, 3 * i, 3);
        return flat;
    }

    public Group rangeIncl(int[][] ranges) {
        return new Group(MPI_Group_range_incl(pin(), ranges.length, flatten(ranges)));
    }
    public Group rangeExcl(int[][] ranges) {
        return new Group(MPI_Group_range_excl(pin(), ranges.length, flatten(ranges)));
    }

    public static int compare(Group a, Group b) { return MPI_Group_compare(a.pin(), b.pin()); }
    public static Group union(Group a, Group b) {
        return new Group(MPI_Group_union(a.pin(), b.pin()));
    }
    public static Group intersection(Group a, Group b) {
        return new Group(MPI_Group_intersection(a.pin(), b.pin()));
    }
    public static Group difference(Group a, Group b) {
        return new Group(MPI_Group_difference(a.pin(), b.pin()));
    }

    public static int[] translateRanks(Group from, int[] ranks, Group to) {
        int[] translated = new int[ranks.length];
        MPI_Group_translate_ranks(from.pin(), ranks.length, ranks, to.pin(), translated);
        return translated;
    }

    /* The mpiJava dialect. */

    public int Size() { return getSize(); }
    public int Rank() { return getRank(); }
    public void Free() { free(); }
    public Group Incl(int[] ranks) { return incl(ranks); }
    public Group Excl(int[] ranks) { return excl(ranks); }
    public Group Range_incl(int[][] ranges) { return rangeIncl(ranges); }
    public Group Range_excl(int[][] ranges) { return rangeExcl(ranges); }
    public static int Compare(Group a, Group b) { return compare(a, b); }
    public static Group Union(Group a, Group b) { return union(a, b); }
    public static Group Intersection(Group a, Group b) { return intersection(a, b); }
    public static Group Difference(Group a, Group b) { return difference(a, b); }
    public static int[] Translate_ranks(Group from, int[] ranks, Group to) {
        return translateRanks(from, ranks, to);
    }
}
