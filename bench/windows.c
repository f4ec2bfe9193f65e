/* Window operations from rank 0 to rank 1, which waits in MPI, on three flavours of window. */
#include "timing.h"

#define WINDOW_BYTES (256 * KIB)

static MPI_Win window;
static MPI_Aint target; /* the displacement of rank 1's memory */
static char *data;

static void put_and_flush(size_t bytes)
{
    if (rank != 0)
        return;
    touch(data, bytes);
    MPI_Put(data, (int)bytes, MPI_BYTE, 1, target, (int)bytes, MPI_BYTE, window);
    MPI_Win_flush(1, window);
}

static void fetch_and_flush(size_t unused)
{
    long one = 1, before;
    (void)unused;
    if (rank != 0)
        return;
    MPI_Fetch_and_op(&one, &before, MPI_LONG, 1, target, MPI_SUM, window);
    MPI_Win_flush(1, window);
}

static void accumulate_and_flush(size_t bytes)
{
    int count = (int)(bytes / sizeof(double));
    if (rank != 0)
        return;
    for (int i = 0; i < count; i += 8)
        ((double *)data)[i] = i;
    MPI_Accumulate(data, count, MPI_DOUBLE, 1, target, count, MPI_DOUBLE, MPI_SUM, window);
    MPI_Win_flush(1, window);
}

static void put_under_lock(size_t bytes)
{
    if (rank != 0)
        return;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
    MPI_Put(data, (int)bytes, MPI_BYTE, 1, target, (int)bytes, MPI_BYTE, window);
    MPI_Win_unlock(1, window);
}

static void put_and_fence(size_t bytes)
{
    if (rank == 0)
        MPI_Put(data, (int)bytes, MPI_BYTE, 1, target, (int)bytes, MPI_BYTE, window);
    MPI_Win_fence(0, window);
}

static void measure_on(const char *flavor, const char *what, void (*step)(size_t), size_t bytes)
{
    char name[100];
    snprintf(name, sizeof name, "%s window: %s", flavor, what);
    measure(name, step, bytes, 1);
}

/* Stray bytes from the puts would be denormal doubles, which are slow to add. */
static void measure_window(const char *flavor, char *memory)
{
    memset(memory, 0, WINDOW_BYTES);
    memset(data, 0, WINDOW_BYTES);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, window);
    measure_on(flavor, "Accumulate 64 KiB of doubles, flush", accumulate_and_flush, 64 * KIB);
    measure_on(flavor, "Put 8 B, flush", put_and_flush, 8);
    measure_on(flavor, "Put 256 KiB, flush", put_and_flush, WINDOW_BYTES);
    measure_on(flavor, "Fetch_and_op, flush", fetch_and_flush, 0);
    MPI_Win_unlock_all(window);
    measure_on(flavor, "exclusive lock, Put 8 B, unlock", put_under_lock, 8);
    MPI_Win_fence(0, window);
    measure_on(flavor, "Put 8 B, fence", put_and_fence, 8);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
}

int main(int argc, char **argv)
{
    begin(&argc, &argv);
    data = filled(WINDOW_BYTES);
    char *memory;
    MPI_Win_allocate(WINDOW_BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    measure_window("allocate", memory);
    MPI_Win_free(&window);

    memory = filled(WINDOW_BYTES);
    MPI_Win_create(memory, WINDOW_BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    measure_window("create", memory);
    MPI_Win_free(&window);

    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_attach(window, memory, WINDOW_BYTES);
    MPI_Get_address(memory, &target);
    MPI_Bcast(&target, 1, MPI_AINT, 1, MPI_COMM_WORLD);
    measure_window("dynamic", memory);
    MPI_Win_detach(window, memory);
    MPI_Win_free(&window);
    free(memory);
    free(data);
    MPI_Finalize();
}
