/* Time per message against its size, in four patterns, to show any cliff. */
#include "timing.h"

#define LARGEST (64 * MIB)

static char *out, *in;

static void send_to(int dest, size_t bytes)
{
    touch(out, bytes);
    MPI_Send(out, (int)bytes, MPI_BYTE, dest, 0, MPI_COMM_WORLD);
}

static void receive_from(int source, size_t bytes)
{
    MPI_Recv(in, (int)bytes, MPI_BYTE, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void ping_pong(size_t bytes)
{
    if (rank == 1)
        receive_from(0, bytes);
    send_to(1 - rank, bytes);
    if (rank == 0)
        receive_from(1, bytes);
}

/* With two ranks, a one-way stream. */
static void all_to_first(size_t bytes)
{
    if (rank != 0)
        send_to(0, bytes);
    for (int sender = 1; rank == 0 && sender < size; sender++)
        receive_from(MPI_ANY_SOURCE, bytes);
}

static void swap(size_t bytes)
{
    touch(out, bytes);
    MPI_Sendrecv(out, (int)bytes, MPI_BYTE, 1 - rank, 0, in, (int)bytes, MPI_BYTE, 1 - rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void sweep(const char *pattern, void (*step)(size_t), int messages)
{
    for (size_t bytes = 0; bytes <= LARGEST; bytes = bytes ? bytes * (bytes < MIB ? 2 : 4) : 8) {
        char name[100];
        snprintf(name, sizeof name, "%s, %zu B", pattern, bytes);
        measure(name, step, bytes, messages);
    }
}

int main(int argc, char **argv)
{
    begin(&argc, &argv);
    out = filled(LARGEST);
    in = filled(LARGEST);
    if (size == 2) {
        sweep("ping-pong", ping_pong, 2);
        sweep("stream", all_to_first, 1);
        sweep("exchange", swap, 1);
    } else {
        sweep("many-to-one", all_to_first, size - 1);
    }
    free(out);
    free(in);
    MPI_Finalize();
}
