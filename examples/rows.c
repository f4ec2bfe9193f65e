/* Ranks split into rows of three, and each row adds up its own ranks. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank, place, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    /* Ranks with the same color end up together, in the order of their keys. */
    int color = rank / 3;
    MPI_Comm row;
    MPI_Comm_split(MPI_COMM_WORLD, color, rank, &row);
    MPI_Comm_set_name(row, "row");
    MPI_Comm_rank(row, &place);

    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, row);
    if (place == 0)
        printf("The ranks of row %d add up to %d\n", color, sum);
    MPI_Comm_free(&row);
    MPI_Finalize();
    return 0;
}
