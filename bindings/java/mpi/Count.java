package mpi;

/** An MPI_Count. */
public final class Count implements Comparable<Count> {
    private long count;

    public Count(long count) { this.count = count; }

    public long getCount() { return count; }
    public void setCount(long count) { this.count = count; }

    @Override
    public int compareTo(Count other) {
        return Long.compare(count, other.count);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Count && ((Count)other).count == count;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(count);
    }
}
