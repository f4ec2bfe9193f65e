/* Timing for the benchmarks, which use only standard MPI so that any library can run them.
 * Each result is one line of output: a name, a tab, and nanoseconds. */
#ifndef CHALK_BENCH_TIMING_H
#define CHALK_BENCH_TIMING_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)
#define SECONDS_PER_TRIAL 0.008
#define TRIALS 3

static int rank, size;
static const char *wanted; /* only cases whose name has this in it; null for all */

static inline void begin(int *argc, char ***argv)
{
    MPI_Init(argc, argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    wanted = *argc > 1 ? (*argv)[1] : NULL;
}

static inline char *filled(size_t bytes)
{
    char *memory = aligned_alloc(4096, (bytes / 4096 + 1) * 4096);
    if (!memory)
        abort();
    return memset(memory, 0, bytes);
}

/* Real programs send data that they have just computed, so change every cache line. */
static inline void touch(char *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i += 64)
        data[i]++;
}

static inline void report(const char *name, double seconds)
{
    if (rank == 0)
        printf("%s\t%.1f\n", name, seconds * 1e9);
}

static inline double slowest_since(double start)
{
    double mine = MPI_Wtime() - start, slowest;
    MPI_Allreduce(&mine, &slowest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return slowest;
}

static inline double time_steps(void (*step)(size_t), size_t bytes, long steps)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (long i = 0; i < steps; i++)
        step(bytes);
    return slowest_since(start);
}

/* The best of a few trials, each long enough to drown the barrier's skew, after a warm-up. */
static inline void measure(const char *name, void (*step)(size_t), size_t bytes, int operations)
{
    if (wanted && !strstr(name, wanted))
        return;
    double trial_seconds = SECONDS_PER_TRIAL * (size > 16 ? 4 : 1);
    long steps = 2;
    time_steps(step, bytes, steps);
    double best;
    while ((best = time_steps(step, bytes, steps)) < trial_seconds)
        steps *= 2;
    for (int trial = 1; trial < TRIALS && best < 10 * trial_seconds; trial++) {
        double seconds = time_steps(step, bytes, steps);
        best = seconds < best ? seconds : best;
    }
    report(name, best / (double)steps / operations);
}

#endif
