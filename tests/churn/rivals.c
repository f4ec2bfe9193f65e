/* For container.sh: again and again, all ranks at once take blocks of 20 MiB until they are
 * refused. Prints the most MiB that they ever held together. */
#include "tests/churn/memory.h"

int main(int argc, char **argv)
{
    void *blocks[10];
    int rank, most = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (int round = 0; round < 500; round++) {
        int count = 0, all;
        MPI_Barrier(MPI_COMM_WORLD);
        while (count < 10 && MPI_Alloc_mem(20 * MIB, MPI_INFO_NULL, &blocks[count]) == MPI_SUCCESS)
            count++;
        MPI_Allreduce(&count, &all, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        most = all > most ? all : most;
        while (count)
            MPI_Free_mem(blocks[--count]);
    }
    if (rank == 0)
        printf("%d\n", 20 * most);
    return MPI_Finalize();
}
