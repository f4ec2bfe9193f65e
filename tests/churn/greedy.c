/* For container.sh: takes blocks of one size until it is refused, and prints how many MiB it got.
 * It keeps the made-up control group's count of memory up to date, as the kernel would. */
#include "tests/churn/memory.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    long bytes = strtol(argv[2], NULL, 10), total = 0;
    int error = MPI_SUCCESS;
    while (!error && total < 512 * MIB) {
        void *memory;
        MPI_Win win;
        error = strcmp(argv[1], "window") == 0
                    ? MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win)
                    : MPI_Alloc_mem(bytes, MPI_INFO_NULL, &memory);
        total += error ? 0 : bytes;
        if (total % (256 * KIB) >= bytes)
            continue;
        FILE *file = fopen(argv[3], "w");
        CHECK(file);
        fprintf(file, "anon %ld\nshmem %ld\ntotal_rss %ld\ntotal_shmem %ld\n", private_bytes(),
                shared_bytes(), private_bytes(), shared_bytes());
        fclose(file);
    }
    CHECK_CLASS(error, MPI_ERR_NO_MEM);
    printf("%ld\n", total / MIB);
    return MPI_Finalize();
}
