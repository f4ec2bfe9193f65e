/* In each round, every worker sends rank 0 a vote, and rank 0 adds them up. This has a race. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define ROUNDS 2

static void count_votes(int round, int tag, int workers)
{
    int total = 0;
    for (int i = 0; i < workers; i++) {
        int vote;
        MPI_Recv(&vote, 1, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        total += vote;
    }
    printf("Round %d has %d votes\n", round, total);
    if (total != round * workers) {
        fprintf(stderr, "That should be %d.\n", round * workers);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int main(int argc, char **argv)
{
    int rank, size, uses_tags = argc > 1 && strcmp(argv[1], "tags") == 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int round = 1; round <= ROUNDS; round++) {
        int tag = uses_tags ? round : 0;
        if (rank == 0) {
            count_votes(round, tag, size - 1);
        } else {
            usleep(50000); /* stands for the round's work */
            MPI_Send(&round, 1, MPI_INT, 0, tag, MPI_COMM_WORLD);
        }
    }
    MPI_Finalize();
    return 0;
}
