/* Simulated time is the same under any load, but for the moments that a program computes between
 * its calls. So these tests count in units that dwarf those: sleeps, and a slow network. */
#include "tests/check.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, size;
static double started;

static inline double elapsed(void)
{
    return MPI_Wtime() - started;
}

/* Takes real time and no simulated time, so that the real order is not the simulated one. */
static inline void dawdle(int ms)
{
    syscall(SYS_nanosleep, &(struct timespec){ms / 1000, ms % 1000 * 1000000L}, NULL);
}

struct scene {
    const char *name;
    void (*run)(void);
};

static inline int run_scene(int argc, char **argv, const struct scene *scenes)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &(int){0});
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    started = MPI_Wtime();
    while (scenes->name && strcmp(scenes->name, argv[1]) != 0)
        scenes++;
    CHECK(scenes->name);
    scenes->run();
    return MPI_Finalize();
}
