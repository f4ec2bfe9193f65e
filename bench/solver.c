/* A whole application: Jacobi iteration for a heated plate, on a grid of ranks that exchange halos
 * and test for convergence in every sweep. */
#include "timing.h"

#define PLATE 256
#define SWEEPS 1500

static MPI_Comm grid;
static MPI_Datatype column;
static int rows, columns, width, north, south, west, east;

static void exchange_halos(double *cells)
{
    double *first = cells + width + 1, *last_row = first + (size_t)(rows - 1) * width;
    MPI_Request requests[8];
    MPI_Irecv(first - width, columns, MPI_DOUBLE, north, 0, grid, &requests[0]);
    MPI_Irecv(last_row + width, columns, MPI_DOUBLE, south, 1, grid, &requests[1]);
    MPI_Irecv(first - 1, 1, column, west, 2, grid, &requests[2]);
    MPI_Irecv(first + columns, 1, column, east, 3, grid, &requests[3]);
    MPI_Isend(last_row, columns, MPI_DOUBLE, south, 0, grid, &requests[4]);
    MPI_Isend(first, columns, MPI_DOUBLE, north, 1, grid, &requests[5]);
    MPI_Isend(first + columns - 1, 1, column, east, 2, grid, &requests[6]);
    MPI_Isend(first, 1, column, west, 3, grid, &requests[7]);
    MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
}

static double relax(const double *old, double *next)
{
    double change = 0;
    for (int row = 1; row <= rows; row++) {
        for (int at = row * width + 1; at <= row * width + columns; at++) {
            next[at] = (old[at - 1] + old[at + 1] + old[at - width] + old[at + width]) / 4;
            change += (next[at] - old[at]) * (next[at] - old[at]);
        }
    }
    return change;
}

/* Starts warm inside, so that no cell ever holds a slow, denormal number. */
static double *new_plate(void)
{
    size_t count = (size_t)(rows + 2) * width;
    double *cells = (double *)filled(count * sizeof *cells);
    for (size_t at = 0; at < count; at++)
        cells[at] = at < (size_t)width && north == MPI_PROC_NULL ? 100 : 20;
    return cells;
}

int main(int argc, char **argv)
{
    begin(&argc, &argv);
    int dims[2] = {0, 0}, periods[2] = {0, 0};
    MPI_Dims_create(size, 2, dims);
    MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 0, &grid);
    MPI_Cart_shift(grid, 0, 1, &north, &south);
    MPI_Cart_shift(grid, 1, 1, &west, &east);
    rows = PLATE / dims[0];
    columns = PLATE / dims[1];
    width = columns + 2;
    MPI_Type_vector(rows, 1, width, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);

    double *plates[2] = {new_plate(), new_plate()};
    double change = 1;
    int sweeps = 0;
    MPI_Barrier(grid);
    double start = MPI_Wtime();
    /* A library that is slow with many ranks gets a few seconds, not all the sweeps. */
    for (int late = 0; sweeps < SWEEPS && change > 1e-12 && !late; sweeps++) {
        exchange_halos(plates[sweeps % 2]);
        double mine[2] = {relax(plates[sweeps % 2], plates[1 - sweeps % 2]),
                          MPI_Wtime() - start > 1};
        double all[2];
        MPI_Allreduce(mine, all, 2, MPI_DOUBLE, MPI_SUM, grid);
        change = all[0];
        late = all[1] > 0;
    }
    report("Jacobi solver, 256 x 256, per sweep", slowest_since(start) / sweeps);

    free(plates[0]);
    free(plates[1]);
    MPI_Type_free(&column);
    MPI_Comm_free(&grid);
    MPI_Finalize();
}
