/* Past the receiver's budget only envelopes travel, and a later message still gets through. */
#include "common.h"

#define MESSAGES 1000
#define BYTES 60000

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_neighbors();
    unsigned char *data = new_pattern(BYTES, rank);
    if (rank == 0) {
        static MPI_Request requests[MESSAGES];
        int buffered, indices[MESSAGES];
        for (int tag = 0; tag < MESSAGES; tag++)
            MPI_Isend(data, BYTES, MPI_BYTE, 1, tag, WORLD, &requests[tag]);
        MPI_Ssend(NULL, 0, MPI_BYTE, 1, MESSAGES, WORLD);
        MPI_Testsome(MESSAGES, requests, &buffered, indices, MPI_STATUSES_IGNORE);
        /* The budget's worth, and an inbox of them that left before it was reached. */
        CHECK_THAT(buffered < 300, "%d messages were buffered", buffered);
        MPI_Barrier(WORLD);
        MPI_Waitall(MESSAGES, requests, MPI_STATUSES_IGNORE);
    } else {
        MPI_Recv(NULL, 0, MPI_BYTE, 0, MESSAGES, WORLD, MPI_STATUS_IGNORE);
        MPI_Barrier(WORLD);
        for (int tag = MESSAGES - 1; tag >= 0; tag--) {
            data[BYTES - 1] = (unsigned char)~pattern_byte(BYTES - 1, 0);
            MPI_Recv(data, BYTES, MPI_BYTE, 0, tag, WORLD, MPI_STATUS_IGNORE);
            CHECK_EQ(data[BYTES - 1], pattern_byte(BYTES - 1, 0));
        }
    }
    free(data);
    MPI_Finalize();
    return 0;
}
