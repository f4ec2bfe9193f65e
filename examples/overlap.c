/* Blocks of points go round a ring, and each rank finds the nearest neighbours of a few of its own.
 * It is written twice: computing and then passing the block on, and doing both at once. */
#include <mpi.h>
#include <stdio.h>

#define POINTS 100000
#define PROBES 40

static int rank, size, left, right;
static double blocks[2][POINTS];

/* The sum of the squared distances from each probe to the block's nearest point. */
static double search(const double *block)
{
    double sum = 0;
    for (int probe = 0; probe < PROBES; probe++) {
        double nearest = 1e30;
        for (int i = 0; i < POINTS; i++) {
            double distance = block[i] - (rank * PROBES + probe + 0.25);
            nearest = distance * distance < nearest ? distance * distance : nearest;
        }
        sum += nearest;
    }
    return sum;
}

static double in_turn(double *block, double *next)
{
    double sum = search(block);
    MPI_Sendrecv(block, POINTS, MPI_DOUBLE, right, 0, next, POINTS, MPI_DOUBLE, left, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return sum;
}

/* A buffer that is being sent may be read. The one that is being received must be left alone. */
static double at_once(double *block, double *next)
{
    MPI_Request requests[2];
    MPI_Irecv(next, POINTS, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(block, POINTS, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[1]);
    double sum = search(block);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    return sum;
}

static void try_out(const char *name, double (*step)(double *, double *))
{
    for (int i = 0; i < POINTS; i++)
        blocks[0][i] = (double)i * size + rank;
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime(), sum = 0, slowest, total;
    for (int turn = 0; turn < size; turn++)
        sum += step(blocks[turn % 2], blocks[1 - turn % 2]);
    double seconds = MPI_Wtime() - start;
    MPI_Reduce(&seconds, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    MPI_Reduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%s: the sum is %.0f, after %.1f ms\n", name, total, slowest * 1000);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    try_out("In turn", in_turn);
    try_out("At once", at_once);
    MPI_Finalize();
    return 0;
}
