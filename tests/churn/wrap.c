/* One request lives on while more come and go than any tag could count. Then it and a new one start
 * in opposite orders on the two ranks, and each must still get its own data. */
#include "tests/check.h"

static int rank, is_partitioned;

static void make(int *value, MPI_Request *request)
{
    if (!is_partitioned)
        MPI_Bcast_init(value, 1, MPI_INT, 0, MPI_COMM_WORLD, MPI_INFO_NULL, request);
    else if (rank == 0)
        MPI_Psend_init(value, 1, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, request);
    else
        MPI_Precv_init(value, 1, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, request);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    is_partitioned = strcmp(argv[1], "partitioned") == 0;
    int values[2];
    MPI_Request requests[2];
    make(&values[0], &requests[0]);
    for (long made = 1; made <= 1L << strtol(argv[2], NULL, 10); made++) {
        make(&values[1], &requests[1]);
        if ((made & (made - 1)) == 0) {
            for (int i = 0; i < 2; i++)
                values[i] = rank == 0 ? (int)made + i : -1;
            for (int i = 0; i < 2; i++) {
                MPI_Start(&requests[i ^ rank]);
                if (is_partitioned && rank == 0)
                    MPI_Pready(0, requests[i]);
            }
            MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
            CHECK_EQ(values[0], made);
            CHECK_EQ(values[1], made + 1);
        }
        MPI_Request_free(&requests[1]);
    }
    MPI_Request_free(&requests[0]);
    return MPI_Finalize();
}
