package mpi;

import static mpi.Calls.*;

/** What a receive, probe or wait found. */
public final class Status {
    static final int SOURCE = 0, TAG = 1, ERROR = 2, WORDS = 8;
    final int[] words = new int[WORDS]; /* an MPI_Status */

    /** The mpiJava dialect reads these directly. */
    public int source, tag, index;

    public Status() {
        words[SOURCE] = source = MPI.ANY_SOURCE;
        words[TAG] = tag = MPI.ANY_TAG;
    }

    /** Call it once MPI has written the words. */
    Status filled() {
        source = words[SOURCE];
        tag = words[TAG];
        return this;
    }

    public int getSource() { return source; }
    public int getTag() { return tag; }
    public int getError() { return words[ERROR]; }
    public int getIndex() { return index; }
    public int getCount(Datatype type) { return MPI_Get_count(words, type.pin()); }
    public boolean isCancelled() { return MPI_Test_cancelled(words); }

    public int getElements(Datatype type) {
        return type == MPI.OBJECT ? getCount(type) : MPI_Get_elements(words, type.pin());
    }

    public Count getElementsX(Datatype type) { return new Count(getElements(type)); }
    public void setCancelled(boolean flag) { MPI_Status_set_cancelled(words, flag); }
    public void setElements(Datatype type, int count) { setElementsX(type, new Count(count)); }
    public void setElementsX(Datatype type, Count count) {
        MPI_Status_set_elements_x(words, type.pin(), count.getCount());
    }

    public int Get_source() { return source; }
    public int Get_tag() { return tag; }
    public int Get_count(Datatype type) { return getCount(type); }
    public int Get_elements(Datatype type) { return getElements(type); }
    public boolean Test_cancelled() { return isCancelled(); }
}
