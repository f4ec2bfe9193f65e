/* Time and memory for one large piece of work on two ranks: "message", "communicators" or
 * "unexpected", and how much of it. A run with a tenth of the amount shows how they grow. */
#include "timing.h"

#include <sys/resource.h>

static void send_one_message(long bytes)
{
    char *data = filled((size_t)bytes);
    data[bytes - 1] = (char)(rank == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    if (rank == 0)
        MPI_Send_c(data, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv_c(data, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    report("time", slowest_since(start));
    if (data[bytes - 1] != 1)
        MPI_Abort(MPI_COMM_WORLD, 1);
    free(data);
}

static void keep_communicators(long count)
{
    MPI_Comm *comms = (MPI_Comm *)filled((size_t)count * sizeof(MPI_Comm));
    double start = MPI_Wtime();
    for (long i = 0; i < count; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (long i = 0; i < count; i++)
        MPI_Barrier(comms[i]);
    for (long i = 0; i < count; i++)
        MPI_Comm_free(&comms[i]);
    report("time", slowest_since(start));
    free(comms);
}

/* Newest first, which is the worst order for a queue. */
static void receive_late(int count)
{
    double start = MPI_Wtime();
    for (int tag = 0; rank == 0 && tag < count; tag++)
        MPI_Send(&tag, 1, MPI_INT, 1, tag, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int tag = count - 1, value; rank == 1 && tag >= 0; tag--) {
        MPI_Recv(&value, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (value != tag)
            MPI_Abort(MPI_COMM_WORLD, 1);
    }
    report("time", slowest_since(start));
}

int main(int argc, char **argv)
{
    begin(&argc, &argv);
    if (argc != 3)
        return MPI_Abort(MPI_COMM_WORLD, 2);
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    long amount = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "message") == 0)
        send_one_message(amount);
    else if (strcmp(argv[1], "communicators") == 0)
        keep_communicators(amount);
    else
        receive_late((int)amount);
    getrusage(RUSAGE_SELF, &after);
    if (rank == 1)
        printf("memory\t%zu\n", (size_t)(after.ru_maxrss - before.ru_maxrss) * KIB);
    MPI_Finalize();
}
