/* What mpicc --check costs: a stencil that does little but load and store, on memory that MPI has
 * no claim on, on memory whose edges are on loan, and in a window. */
#include "timing.h"

#define SIDE 256
#define SWEEPS 400

static double old[SIDE][SIDE], next[SIDE][SIDE];

static void relax(void)
{
    for (int i = 2; i < SIDE - 2; i++)
        for (int j = 2; j < SIDE - 2; j++)
            next[i][j] = (old[i][j - 1] + old[i][j + 1] + old[i - 1][j] + old[i + 1][j]) / 4;
}

/* Relaxes before the exchange of a column is complete, or after. */
static double time_sweeps(MPI_Datatype column, int overlaps)
{
    MPI_Request requests[2];
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        MPI_Irecv(&old[0][0], 1, column, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(&next[0][SIDE - 1], 1, column, (rank + 1) % size, 0, MPI_COMM_WORLD,
                  &requests[1]);
        if (overlaps)
            relax();
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        if (!overlaps)
            relax();
    }
    return slowest_since(start) / SWEEPS;
}

int main(int argc, char **argv)
{
    begin(&argc, &argv);
    MPI_Datatype column;
    MPI_Win window;
    MPI_Type_vector(SIDE, 1, SIDE, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    report("stencil, between exchanges", time_sweeps(column, 0));
    report("stencil, during an exchange", time_sweeps(column, 1));
    MPI_Win_create(old, sizeof old, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    report("stencil, in a window", time_sweeps(column, 0));
    MPI_Win_free(&window);
    MPI_Type_free(&column);
    MPI_Finalize();
}
