/* A manager hands out ranges to search for primes, one at a time, to whichever worker is free. */
#include <mpi.h>
#include <stdio.h>

#define TASKS 20
#define RANGE 25000

enum tag {
    RESULT,
    TASK,
    STOP
};

static int count_primes(int from)
{
    int primes = 0;
    for (int number = from < 2 ? 2 : from; number < from + RANGE; number++) {
        int divisor = 2;
        while (divisor * divisor <= number && number % divisor != 0)
            divisor++;
        primes += divisor * divisor > number;
    }
    return primes;
}

static void manage(int workers)
{
    int total = 0;
    for (int task = 0; workers > 0; task++) {
        int primes, from = task * RANGE;
        MPI_Status status;
        MPI_Recv(&primes, 1, MPI_INT, MPI_ANY_SOURCE, RESULT, MPI_COMM_WORLD, &status);
        total += primes;
        MPI_Send(&from, 1, MPI_INT, status.MPI_SOURCE, task < TASKS ? TASK : STOP, MPI_COMM_WORLD);
        workers -= task >= TASKS;
    }
    printf("There are %d primes below %d\n", total, TASKS * RANGE);
}

/* Each result also asks for more work, so the first one is empty. */
static void work(void)
{
    for (int primes = 0, from;; primes = count_primes(from)) {
        MPI_Status status;
        MPI_Send(&primes, 1, MPI_INT, 0, RESULT, MPI_COMM_WORLD);
        MPI_Recv(&from, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        if (status.MPI_TAG == STOP)
            return;
    }
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size < 2) {
        fprintf(stderr, "This needs a manager and at least one worker.\n");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    if (rank == 0)
        manage(size - 1);
    else
        work();
    MPI_Finalize();
    return 0;
}
