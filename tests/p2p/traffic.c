/* A few rounds of random traffic, with the receives posted early and late. */
#include "traffic.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_neighbors();
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (int round = 0; round < 4; round++)
        run_round(20U + (unsigned)round, round % 2, round / 2 % 2);
    MPI_Finalize();
    return 0;
}
