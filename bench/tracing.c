/* What tracing adds to a call. Run it on one rank, with and without mpiexec --trace or --profile.
 * The calls fit in the trace's default memory, so all of them are recorded. */
#include <mpi.h>
#include <stdio.h>

#define ROUNDS 9
#define STEPS 20000

static double value, result;
static MPI_Win window;

static void ask_rank(int step)
{
    MPI_Comm_rank(MPI_COMM_WORLD, &step);
}

static void send_and_receive(int tag)
{
    MPI_Send(&value, 1, MPI_DOUBLE, 0, tag, MPI_COMM_SELF);
    MPI_Recv(&result, 1, MPI_DOUBLE, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static void use_one_tag(int step)
{
    (void)step;
    send_and_receive(0);
}

static void reduce(int step)
{
    (void)step;
    MPI_Allreduce(&value, &result, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
}

static void put(int step)
{
    MPI_Put(&value, 1, MPI_DOUBLE, 0, step % 8, 1, MPI_DOUBLE, window);
}

/* The best round, since other programs can only slow one down. */
static void measure(const char *name, void (*take_step)(int), int calls_per_step)
{
    double best = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        double start = MPI_Wtime();
        for (int step = 0; step < STEPS; step++)
            take_step(step);
        double seconds = MPI_Wtime() - start;
        best = seconds < best ? seconds : best;
    }
    printf("%-34s %5.1f ns a call\n", name, best / STEPS / calls_per_step * 1e9);
}

int main(int argc, char **argv)
{
    double *memory;
    MPI_Init(&argc, &argv);
    MPI_Win_allocate(8 * sizeof value, sizeof value, MPI_INFO_NULL, MPI_COMM_SELF, &memory,
                     &window);
    MPI_Win_lock_all(0, window);
    measure("MPI_Comm_rank", ask_rank, 1);
    measure("MPI_Send and MPI_Recv", use_one_tag, 2);
    measure("the same, each with a new tag", send_and_receive, 2);
    measure("MPI_Allreduce", reduce, 1);
    measure("MPI_Put, each to a new place", put, 1);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
