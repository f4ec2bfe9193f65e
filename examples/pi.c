/* Pi, as the area under 4 / (1 + x * x) from 0 to 1. Each rank adds up some of the strips. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int rank, size;
    long strips = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    /* Only the root knows the input, but every rank makes the call. */
    if (rank == 0)
        strips = argc > 1 ? strtol(argv[1], NULL, 10) : 10000000;
    MPI_Bcast(&strips, 1, MPI_LONG, 0, MPI_COMM_WORLD);

    double width = 1.0 / (double)strips, my_area = 0, area;
    for (long strip = rank; strip < strips; strip += size) {
        double x = ((double)strip + 0.5) * width;
        my_area += 4 / (1 + x * x) * width;
    }
    MPI_Reduce(&my_area, &area, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("Pi is about %.8f\n", area);
    MPI_Finalize();
    return 0;
}
