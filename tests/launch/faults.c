/* A student's mistakes, which memory tools must still find. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int received[100], overrun = strcmp(argv[1], "overrun") == 0;
    for (int i = 0; i < 3; i++) {
        int *sent = calloc(80, sizeof *sent);
        MPI_Sendrecv(sent, overrun ? 100 : 80, MPI_INT, 0, 0, received, 100, MPI_INT, 0, 0,
                     MPI_COMM_SELF, MPI_STATUS_IGNORE);
        if (overrun)
            free(sent);
    }
    MPI_Finalize(); // NOLINT(clang-analyzer-unix.Malloc)
    return 0;
}
