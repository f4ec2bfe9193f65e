/* Bad arguments and amounts that disagree: each gives its class and a sentence, and harms nothing.
 */
#include "tests/check.h"

#define WORLD MPI_COMM_WORLD

static int rank, size, in[4096], out[4096];

static void bad_arguments(void)
{
    int counts[8] = {-1}, places[8] = {0};
    MPI_Request request;
    CHECK_REFUSED(MPI_Barrier(MPI_COMM_NULL), MPI_ERR_COMM, "MPI_COMM_NULL");
    CHECK_REFUSED(MPI_Bcast(in, 1, MPI_INT, size, WORLD), MPI_ERR_ROOT, "must be a rank of");
    CHECK_REFUSED(MPI_Bcast(in, 1, MPI_INT, MPI_ROOT, WORLD), MPI_ERR_ROOT, "root is");
    CHECK_REFUSED(MPI_Bcast(MPI_IN_PLACE, 1, MPI_INT, 0, WORLD), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    CHECK_REFUSED(MPI_Ibcast(in, -1, MPI_INT, 0, WORLD, &request), MPI_ERR_COUNT, "-1");
    CHECK_REFUSED(MPI_Allreduce(in, in, 1, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER,
                  "MPI_IN_PLACE");
    CHECK_REFUSED(MPI_Allreduce(in, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER,
                  "recvbuf");
    CHECK_REFUSED(MPI_Allreduce(in, out, 1, MPI_FLOAT, MPI_BAND, WORLD), MPI_ERR_OP, "MPI_FLOAT");
    CHECK_REFUSED(MPI_Scan(in, out, 1, MPI_INT, MPI_REPLACE, WORLD), MPI_ERR_OP, "MPI_REPLACE");
    CHECK_REFUSED(MPI_Allgather(in, 1, MPI_INT, NULL, 1, MPI_INT, WORLD), MPI_ERR_BUFFER,
                  "recvbuf");
    CHECK_REFUSED(MPI_Allgatherv(in, 1, MPI_INT, out, counts, places, MPI_INT, WORLD),
                  MPI_ERR_COUNT, "recvcounts[0] is -1");
    CHECK_REFUSED(MPI_Alltoallv(in, places, NULL, MPI_INT, out, places, places, MPI_INT, WORLD),
                  MPI_ERR_ARG, "sdispls");
    CHECK_REFUSED(MPI_Neighbor_alltoall(in, 1, MPI_INT, out, 1, MPI_INT, WORLD), MPI_ERR_TOPOLOGY,
                  "no topology");
    if (rank > 0)
        CHECK_REFUSED(MPI_Reduce(MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM, 0, WORLD), MPI_ERR_BUFFER,
                      "only the root");

    /* Rank 0 starts first, so its request cannot be complete. */
    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Ibarrier(WORLD, &request);
    CHECK_CLASS(MPI_Cancel(&request), MPI_ERR_REQUEST);
    if (rank == 0 && size > 1) {
        CHECK_CLASS(MPI_Request_free(&request), MPI_ERR_REQUEST);
        MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
    }
    for (int complete = 0; !complete;)
        MPI_Request_get_status(request, &complete, MPI_STATUS_IGNORE);
    CHECK_OK(MPI_Request_free(&request));
}

/* The last rank brings `odd` integers where the others bring `usual`. Amounts so far apart that
 * they choose different algorithms end in a deadlock report instead. */
static void amounts_disagree(int usual, int odd)
{
    int count = rank == size - 1 ? odd : usual;
    for (int i = 0; i < 4096; i++)
        out[i] = rank;
    int code = MPI_Bcast(out, count, MPI_INT, 0, WORLD);
    if (rank == size - 1)
        CHECK_REFUSED(code, MPI_ERR_TRUNCATE, "bytes where this rank expects");
    CHECK_EQ(out[count], rank);

    code = MPI_Gather(in, count, MPI_INT, out, count, MPI_INT, 0, WORLD);
    CHECK_CLASS(code, rank == 0 ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    CHECK_CLASS(MPI_Alltoall(in, count, MPI_INT, out, count, MPI_INT, WORLD), MPI_ERR_TRUNCATE);

    /* Ranks that got the right amount from a neighbour in a tree may notice nothing. */
    int failures[2] = {MPI_Allreduce(in, out, count, MPI_INT, MPI_SUM, WORLD) != MPI_SUCCESS,
                       MPI_Allgather(in, count, MPI_INT, out, count, MPI_INT, WORLD) !=
                           MPI_SUCCESS};
    CHECK_OK(MPI_Allreduce(MPI_IN_PLACE, failures, 2, MPI_INT, MPI_MAX, WORLD));
    CHECK(failures[0] && failures[1]);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    bad_arguments();
    /* The first collectives are messages, and later ones use the shared area. */
    for (int round = 0; size > 1 && round < 3; round++) {
        amounts_disagree(2, 1);
        amounts_disagree(1, 100);
        amounts_disagree(120, 0);
    }
    MPI_Finalize();
}
