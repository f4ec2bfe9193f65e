/* Exercise 3: under CHALK_BCAST_CHAIN=1, a broadcast passes from each rank to the next. */
#include "tests/variable.h"

#define BYTES 1000

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_T_pvar_handle sent = start_counting("cell_bytes");
    for (int turn = 0; turn < 4 * size; turn++) {
        int root = turn / 2 % size;
        char data[BYTES];
        memset(data, rank == root ? turn + 1 : 0, BYTES);
        if (turn % 2) {
            MPI_Request request;
            MPI_Ibcast(data, BYTES, MPI_CHAR, root, MPI_COMM_WORLD, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        } else {
            MPI_Bcast(data, BYTES, MPI_CHAR, root, MPI_COMM_WORLD);
        }
        CHECK(data[0] == turn + 1 && data[BYTES - 1] == turn + 1);
        int is_last = (rank + 1) % size == root;
        CHECK_EQ(count_since_last_time(sent), is_last ? 0 : BYTES);
    }
    MPI_Finalize();
}
