/* A correct program that moves data along every path, and checks all of it.
 *
 *     workload ROUNDS [VICTIM MICROSECONDS]
 *
 * The victim is a rank that kills itself so long after it started, wherever it is by then.
 * For valgrind's sake, every buffer starts undefined, and undefined bytes are sent as well.
 */
#include "tests/check.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

/* In ints: for a slot, for three sizes of cell, for a stream of cells, and for a single copy. */
static const int counts[] = {1, 30, 500, 12000, 50000, 160000};
static int rank, size, left, right;

static int *undefined(int count)
{
    return malloc((size_t)count * sizeof(int));
}

static int *filled(int count, int first)
{
    int *values = undefined(count);
    for (int i = 0; i < count; i++)
        values[i] = first + i;
    return values;
}

static void expect(const int *values, int count, int first, int step)
{
    for (int i = 0; i < count; i++)
        if (values[i] != first + i * step)
            FAIL("item %d of %d is %d, not %d", i, count, values[i], first + i * step);
}

static void messages(int count)
{
    int *junk = undefined(count), *out = filled(2 * count, rank), *in = undefined(count);
    MPI_Sendrecv(junk, count, MPI_INT, left, 0, in, count, MPI_INT, right, 0, WORLD,
                 MPI_STATUS_IGNORE);
    free(in);
    in = undefined(count);
    MPI_Sendrecv(out, count, MPI_INT, right, 1, in, count, MPI_INT, left, 1, WORLD,
                 MPI_STATUS_IGNORE);
    expect(in, count, left, 1);

    MPI_Datatype every_other;
    MPI_Type_vector(count, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Request request;
    MPI_Issend(out, 1, every_other, right, 2, WORLD, &request);
    MPI_Barrier(WORLD);
    MPI_Recv(junk, count, MPI_INT, MPI_ANY_SOURCE, 2, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect(junk, count, left, 2);
    MPI_Type_free(&every_other);
    free(junk);
    free(out);
    free(in);
}

static void collectives(MPI_Comm comm, int count)
{
    for (int root = 0; root < size; root++) {
        int *junk = undefined(count);
        MPI_Bcast(junk, count, MPI_INT, root, comm);
        free(junk);
    }
    int *data = rank == size - 1 ? filled(count, 7) : undefined(count), *sums = undefined(count);
    MPI_Bcast(data, count, MPI_INT, size - 1, comm);
    expect(data, count, 7, 1);
    MPI_Allreduce(data, sums, count, MPI_INT, MPI_SUM, comm);
    expect(sums, count, 7 * size, size);

    int *out = filled(count * size, rank), *in = undefined(count * size);
    MPI_Alltoall(out, count, MPI_INT, in, count, MPI_INT, comm);
    expect(in + (size_t)left * count, count, left + rank * count, 1);
    free(in);
    in = undefined(count * size);
    MPI_Request request;
    MPI_Iallgather(out, count, MPI_INT, in, count, MPI_INT, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    expect(in + (size_t)left * count, count, left, 1);
    free(data);
    free(sums);
    free(out);
    free(in);
}

static void use_window(MPI_Win window, const int *memory, int count)
{
    int *junk = undefined(count), *out = filled(count, rank), *in = undefined(count);
    MPI_Win_fence(0, window);
    MPI_Put(junk, count, MPI_INT, left, 0, count, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Put(out, count, MPI_INT, right, 0, count, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    expect(memory, count, left, 1);
    MPI_Barrier(WORLD);

    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, left, 0, window);
    MPI_Accumulate(out, count, MPI_INT, left, 0, count, MPI_INT, MPI_REPLACE, window);
    MPI_Win_flush(left, window);
    MPI_Get(in, count, MPI_INT, left, 0, count, MPI_INT, window);
    MPI_Win_unlock(left, window);
    expect(in, count, rank, 1);
    MPI_Barrier(WORLD);

    /* The kernel reads it too. */
    FILE *sink = fopen("/dev/null", "w");
    CHECK_EQ(write(fileno(sink), memory, sizeof(int)), sizeof(int));
    fclose(sink);
    MPI_Win_free(&window);
    free(junk);
    free(out);
    free(in);
}

static void windows(int count)
{
    MPI_Aint bytes = count * (MPI_Aint)sizeof(int);
    int *memory = undefined(count);
    MPI_Win window;
    MPI_Win_create(memory, bytes, sizeof(int), MPI_INFO_NULL, WORLD, &window);
    use_window(window, memory, count);
    free(memory);

    MPI_Alloc_mem(bytes, MPI_INFO_NULL, &memory);
    MPI_Win_create(memory, bytes, sizeof(int), MPI_INFO_NULL, WORLD, &window);
    use_window(window, memory, count);
    MPI_Free_mem(memory);

    MPI_Win_allocate(bytes, sizeof(int), MPI_INFO_NULL, WORLD, &memory, &window);
    use_window(window, memory, count);
    MPI_Win_allocate_shared(bytes, sizeof(int), MPI_INFO_NULL, WORLD, &memory, &window);
    use_window(window, memory, count);
}

/* All ranks write interleaved ints, and each reads its neighbour's. */
static void files(const char *name, int count)
{
    int *out = filled(count, rank), *in = undefined(count);
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_INT, 0, size * (MPI_Aint)sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    MPI_File file;
    CHECK_OK(MPI_File_open(WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                           MPI_INFO_NULL, &file));
    MPI_File_set_view(file, rank * (MPI_Aint)sizeof(int), MPI_INT, spaced, "native", MPI_INFO_NULL);
    CHECK_OK(MPI_File_write_all(file, out, count, MPI_INT, MPI_STATUS_IGNORE));
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_sync(file);
    MPI_File_set_view(file, left * (MPI_Aint)sizeof(int), MPI_INT, spaced, "native", MPI_INFO_NULL);
    CHECK_OK(MPI_File_read_all(file, in, count, MPI_INT, MPI_STATUS_IGNORE));
    expect(in, count, left, 1);
    MPI_File_close(&file);
    MPI_Type_free(&spaced);
    free(out);
    free(in);
}

static void schedule_death(long microseconds)
{
    timer_t timer;
    struct itimerspec when = {.it_value.tv_nsec = microseconds * 1000};
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGKILL}, &timer);
    CHECK_EQ(timer_settime(timer, 0, &when, NULL), 0);
}

int main(int argc, char **argv)
{
    const char *own_rank = getenv("CHALK_RANK"), *file = getenv("WORKLOAD_FILE");
    if (argc > 3 && own_rank && strcmp(argv[2], own_rank) == 0)
        schedule_death(strtol(argv[3], NULL, 10));
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;

    for (long round = strtol(argv[1], NULL, 10); round > 0; round--) {
        MPI_Comm comm;
        MPI_Comm_split(WORLD, 0, rank, &comm);
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            messages(counts[i]);
            collectives(i % 2 ? comm : WORLD, counts[i]);
            windows(counts[i]);
        }
        MPI_Comm_free(&comm);
    }
    if (file)
        files(file, 20000);
    printf("rank %d of %d\n", rank, size);
    MPI_Finalize();
    return 0;
}
