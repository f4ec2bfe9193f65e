/* Kernels that refuse to take pages back, as gVisor does, or that undo an interrupted fallocate, as
 * Linux before 6.11 does. This program's functions stand in for the C library's. */
#include "tests/churn/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>

static int refusals, interruptions;

int fallocate(int file, int mode, off_t from, off_t bytes)
{
    (void)file, (void)mode, (void)from, (void)bytes;
    refusals++;
    errno = EOPNOTSUPP;
    return -1;
}

/* As under a timer that fires sooner than 100 KiB are reserved. */
int posix_fallocate(int file, off_t from, off_t bytes)
{
    if (bytes > 100 * KIB) {
        CHECK(++interruptions < 100000);
        return EINTR;
    }
    return syscall(SYS_fallocate, file, 0, from, bytes) ? errno : 0;
}

/* A window's memory is a block of the heap as the library gets it, which must be zero. */
static void check_fresh_blocks(long bytes)
{
    MPI_Win wins[200];
    int count = 20 * MIB / bytes < 200 ? (int)(20 * MIB / bytes) : 200;
    for (int i = 0; i < count; i++) {
        char *base;
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &wins[i]);
        CHECK_THAT(base[0] == 0 && memcmp(base, base + 1, bytes - 1) == 0,
                   "a block of %ld bytes is not zero", bytes);
        memset(base, -1, bytes);
    }
    while (count)
        MPI_Win_free(&wins[--count]);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int round = 0; round < 2; round++)
        for (long bytes = 100; bytes < 10 * MIB; bytes *= 3)
            check_fresh_blocks(bytes + round);
    int counts[] = {refusals, interruptions};
    MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(counts[0] > 0 && counts[1] > 0);
    return MPI_Finalize();
}
