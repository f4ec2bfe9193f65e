/* Run under --network 20ms,10MB/s. Load can only add time, so this checks that nothing is early. */
#include "tests/check.h"

#define LATENCY 0.02
#define BYTES 100000 /* take half the latency */

static char data[BYTES];

/* The ranks share a clock, so each message tells when its sender began. */
static double since_sent(int source, int bytes)
{
    double start;
    MPI_Recv(data, bytes, MPI_BYTE, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    memcpy(&start, data, sizeof start);
    return MPI_Wtime() - start;
}

static void stamp(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double now = MPI_Wtime();
    memcpy(data, &now, sizeof now);
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    /* A rank sends one message at a time, small or large. */
    for (int bytes = 8; bytes <= BYTES; bytes += BYTES - 8) {
        stamp();
        for (int dest = 1; rank == 0 && dest < size; dest++)
            MPI_Send(data, bytes, MPI_BYTE, dest, 0, MPI_COMM_WORLD);
        CHECK(rank == 0 || since_sent(0, bytes) >= rank * (LATENCY + bytes / 1e7) * 0.999);
    }

    /* Repeated collectives must not turn to the shared area. */
    for (int i = 0; i < 6; i++) {
        double start = MPI_Wtime();
        MPI_Bcast(&start, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        CHECK(rank == 0 || MPI_Wtime() - start >= LATENCY * 0.999);
    }
    return MPI_Finalize();
}
