/* The root deals out the columns of a matrix. A datatype says where a column's items lie, so
 * nothing is copied by hand. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define ROWS 3

int main(int argc, char **argv)
{
    int rank, size, mine[ROWS];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int *matrix = rank == 0 ? malloc(sizeof *matrix * ROWS * size) : NULL;
    for (int i = 0; matrix && i < ROWS * size; i++)
        matrix[i] = 10 * (i / size) + i % size;

    /* The next column starts one item after this one starts, not where this one ends. */
    MPI_Datatype strided, column;
    MPI_Type_vector(ROWS, 1, size, MPI_INT, &strided);
    MPI_Type_create_resized(strided, 0, sizeof(int), &column);
    MPI_Type_commit(&column);

    /* One column and three ints are the same sequence of ints, so the two sides match. */
    MPI_Scatter(matrix, 1, column, mine, ROWS, MPI_INT, 0, MPI_COMM_WORLD);
    printf("Rank %d has column %d %d %d\n", rank, mine[0], mine[1], mine[2]);

    MPI_Type_free(&column);
    MPI_Type_free(&strided);
    free(matrix);
    MPI_Finalize();
    return 0;
}
