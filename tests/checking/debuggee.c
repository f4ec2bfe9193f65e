/* Goes wrong on rank 1, in the way that its argument names, for the tests of debuggers. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static void crash_in_callback(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)type;
    *(volatile int *)NULL = *count; // NOLINT(clang-analyzer-core.NullDereference)
}

static void misbehave(const char *way, int secret)
{
    MPI_Op op;
    MPI_Op_create(crash_in_callback, 1, &op);
    if (strcmp(way, "hang") == 0)
        MPI_Recv(&secret, 1, MPI_INT, 0, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (strcmp(way, "error") == 0)
        MPI_Send(&secret, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    if (strcmp(way, "crash") == 0)
        MPI_Send((void *)16, 2, MPI_INT, 0, 0, MPI_COMM_WORLD);
    if (strcmp(way, "callback") == 0)
        MPI_Reduce_local(&secret, &(int){0}, 1, MPI_INT, op);
    if (strcmp(way, "abort") == 0)
        abort();
    MPI_Op_free(&op);
}

int main(int argc, char **argv)
{
    int rank, token = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        MPI_Send(&(int){4242}, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    } else if (rank == 1) {
        MPI_Recv(&token, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* first receive */
        misbehave(argv[1], token);
    }
    MPI_Finalize();
    return 0;
}
