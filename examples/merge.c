/* Two teams, the even ranks and the odd, talk across an intercommunicator and then become one. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank, their_sum, merged_rank;
    MPI_Comm team, between, merged;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int odd = rank % 2;
    MPI_Comm_split(MPI_COMM_WORLD, odd, rank, &team);

    /* Each team's rank 0 leads it, and finds the other leader through MPI_COMM_WORLD. */
    MPI_Intercomm_create(team, 0, MPI_COMM_WORLD, odd ? 0 : 1, 0, &between);

    /* On an intercommunicator, each team gets the result of the other team's data. */
    MPI_Allreduce(&rank, &their_sum, 1, MPI_INT, MPI_SUM, between);

    /* The team that says "high" comes second. */
    MPI_Intercomm_merge(between, odd, &merged);
    MPI_Comm_rank(merged, &merged_rank);
    printf("Rank %d heard %d and is now rank %d\n", rank, their_sum, merged_rank);

    MPI_Comm_free(&merged);
    MPI_Comm_free(&between);
    MPI_Comm_free(&team);
    MPI_Finalize();
    return 0;
}
