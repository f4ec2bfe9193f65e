/* Exercise 1: rendezvous_sends counts each send that takes the rendezvous, once, on its sender. */
#include "tests/variable.h"

#define LARGE (1 << 20)
#define MANY 1000 /* more than an inbox holds */

int main(int argc, char **argv)
{
    static char data[LARGE];
    static MPI_Request requests[MANY];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_T_pvar_handle counter = start_counting("rendezvous_sends");
    if (rank == 0) {
        MPI_Send(data, 1000, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        CHECK_EQ(count_since_last_time(counter), 0);
        MPI_Send(data, LARGE, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        CHECK_EQ(count_since_last_time(counter), 1);
        for (int i = 0; i < MANY; i++)
            MPI_Issend(data, 1, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &requests[i]);
        MPI_Waitall(MANY, requests, MPI_STATUSES_IGNORE);
        CHECK_EQ(count_since_last_time(counter), MANY);
    } else {
        for (int i = 0; i < 2 + MANY; i++)
            MPI_Recv(data, LARGE, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_EQ(count_since_last_time(counter), 0);
    }
    MPI_Finalize();
}
