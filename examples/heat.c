/* Heat spreads along a rod. Each rank owns a stretch of it, plus one ghost cell at each end that
 * mirrors its neighbour's outermost cell. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define CELLS 120000
#define STEPS 40

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    /* A message to or from MPI_PROC_NULL does nothing, so the ends need no special case. */
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int right = rank < size - 1 ? rank + 1 : MPI_PROC_NULL;
    long first = (long)CELLS * rank / size;
    int count = (int)((long)CELLS * (rank + 1) / size - first);
    double *rod = calloc((size_t)count + 2, sizeof *rod);
    for (int i = 1; i <= count; i++)
        rod[i] = first + i == CELLS / 2 ? 1000 : 0;

    for (int step = 0; step < STEPS; step++) {
        MPI_Sendrecv(&rod[count], 1, MPI_DOUBLE, right, 0, &rod[0], 1, MPI_DOUBLE, left, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(&rod[1], 1, MPI_DOUBLE, left, 1, &rod[count + 1], 1, MPI_DOUBLE, right, 1,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        double before = rod[0];
        for (int i = 1; i <= count; i++) {
            double here = rod[i];
            rod[i] = (before + 2 * here + rod[i + 1]) / 4;
            before = here;
        }
    }

    double my_peak = 0, peak;
    for (int i = 1; i <= count; i++)
        my_peak = rod[i] > my_peak ? rod[i] : my_peak;
    MPI_Reduce(&my_peak, &peak, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("The hottest cell is now at %.3f degrees\n", peak);
    free(rod);
    MPI_Finalize();
    return 0;
}
