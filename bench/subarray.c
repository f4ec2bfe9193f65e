/* A 2-D array of doubles in a file, of which each rank writes and reads its own block through a
 * subarray view. The file is in the current folder, and stays in the kernel's cache. */
#include "timing.h"

static MPI_File file;
static MPI_Datatype interior;
static double *block;

static void write_together(size_t unused)
{
    (void)unused;
    MPI_File_write_at_all(file, 0, block, 1, interior, MPI_STATUS_IGNORE);
}

static void read_together(size_t unused)
{
    (void)unused;
    MPI_File_read_at_all(file, 0, block, 1, interior, MPI_STATUS_IGNORE);
}

static void write_alone(size_t unused)
{
    (void)unused;
    MPI_File_write_at(file, 0, block, 1, interior, MPI_STATUS_IGNORE);
}

static void read_alone(size_t unused)
{
    (void)unused;
    MPI_File_read_at(file, 0, block, 1, interior, MPI_STATUS_IGNORE);
}

static MPI_Datatype subarray(const int *sizes, const int *subsizes, const int *starts)
{
    MPI_Datatype type;
    MPI_Type_create_subarray(2, sizes, subsizes, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    return type;
}

/* In memory a block has a border of ghost cells, as in a solver. Columns are split first. */
static void measure_array(int rows, int columns)
{
    int grid[2] = {0, 0};
    MPI_Dims_create(size, 2, grid);
    int mine[] = {rows / grid[1], columns / grid[0]}, padded[] = {mine[0] + 2, mine[1] + 2};
    int starts[] = {rank / grid[0] * mine[0], rank % grid[0] * mine[1]};
    MPI_Datatype view = subarray((int[]){rows, columns}, mine, starts);
    interior = subarray(padded, mine, (int[]){1, 1});
    block = (double *)filled(sizeof(double) * padded[0] * padded[1]);

    MPI_File_open(MPI_COMM_WORLD, "subarray.data",
                  MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, 0, MPI_DOUBLE, view, "native", MPI_INFO_NULL);
    write_together(0);
    const char *ways[] = {"write_all", "read_all", "write", "read"};
    void (*steps[])(size_t) = {write_together, read_together, write_alone, read_alone};
    for (int way = 0; way < 4; way++) {
        char name[100];
        snprintf(name, sizeof name, "file of %d x %d doubles, %s", rows, columns, ways[way]);
        measure(name, steps[way], 0, 1);
    }
    MPI_File_close(&file);
    MPI_Type_free(&view);
    MPI_Type_free(&interior);
    free(block);
}

int main(int argc, char **argv)
{
    begin(&argc, &argv);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    measure_array(2048, 2048);
    measure_array(512, 512);
    measure_array(16384, 32);
    MPI_Finalize();
}
