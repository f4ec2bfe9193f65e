/* So many sends are cancelled that a search for each would not end within the runner's limit. They
 * are cancelled oldest first, newest first or scattered, in the outbox and at the receiver. */
#include "tests/check.h"

#define SENDS 400000

static MPI_Request requests[SENDS];

static void cancel_all(int rank, int stride, int tags, int have_arrived)
{
    for (int i = 0; rank == 0 && i < SENDS; i++)
        MPI_Issend(NULL, 0, MPI_INT, 1, 1 + i % tags, MPI_COMM_WORLD, &requests[i]);
    if (have_arrived)
        MPI_Sendrecv(NULL, 0, MPI_INT, !rank, 0, NULL, 0, MPI_INT, !rank, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    for (long i = 1; rank == 0 && i <= SENDS; i++)
        MPI_Cancel(&requests[i * stride % SENDS]);
    for (int i = 0; rank == 0 && i < SENDS; i++) {
        MPI_Status status;
        int cancelled;
        MPI_Wait(&requests[i], &status);
        MPI_Test_cancelled(&status, &cancelled);
        CHECK(cancelled);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    int found;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(!found);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    cancel_all(rank, SENDS - 1, 1, 1);
    cancel_all(rank, SENDS - 1, SENDS, 0);
    cancel_all(rank, 7919, SENDS, 1);
    cancel_all(rank, 1, 1, 1);
    return MPI_Finalize();
}
