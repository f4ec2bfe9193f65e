/* What the files of mistakes share. cases.py says how a case is written. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank, size, other;
static bool wrong; /* false in the correct twin */
static const char *chosen;
/* Cases pass these as any datatype, which a union allows. */
static union {
    int items[1 << 16];
} numbers_storage, more_storage;
#define numbers numbers_storage.items
#define more more_storage.items
static MPI_Request request, requests[4];

#define CASE(name) if (strcmp(chosen, #name) == 0)

static void cases(void);

int main(int argc, char **argv)
{
    (void)numbers, (void)more, (void)request, (void)requests;
    chosen = argv[1];
    wrong = argc == 2;
    int provided;
    MPI_Init_thread(&argc, &argv,
                    strstr(chosen, "multiple")     ? MPI_THREAD_MULTIPLE
                    : strstr(chosen, "serialized") ? MPI_THREAD_SERIALIZED
                                                   : MPI_THREAD_FUNNELED,
                    &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    other = rank ^ 1;
    cases();
    int finalized;
    MPI_Finalized(&finalized);
    if (!finalized)
        MPI_Finalize();
    return 0;
}
