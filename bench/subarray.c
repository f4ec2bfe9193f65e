/* A 2-D array of doubles in a file, of which each rank writes and reads its own block through a
 * subarray view; then runs with gaps that nobody writes. The file is in the current folder, and
 * stays in the kernel's cache. */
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

static void write_together_anew(size_t unused)
{
    MPI_File_set_size(file, 0);
    write_together(unused);
}

static void write_alone_anew(size_t unused)
{
    MPI_File_set_size(file, 0);
    write_alone(unused);
}

static void open_file(MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype view)
{
    MPI_File_open(MPI_COMM_WORLD, "subarray.data",
                  MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, displacement, etype, view, "native", MPI_INFO_NULL);
    write_together(0);
}

static void measure_ways(const char *what, int count)
{
    const char *ways[] = {"write_all",        "write",    "write_all when empty",
                          "write when empty", "read_all", "read"};
    void (*steps[])(size_t) = {write_together,   write_alone,   write_together_anew,
                               write_alone_anew, read_together, read_alone};
    for (int way = 0; way < count; way++) {
        char name[200];
        snprintf(name, sizeof name, "file of %s, %s", what, ways[way]);
        measure(name, steps[way], 0, 1);
    }
}

static void close_file(MPI_Datatype *view)
{
    MPI_File_close(&file);
    MPI_Type_free(view);
    MPI_Type_free(&interior);
    free(block);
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

    char what[100];
    snprintf(what, sizeof what, "%d x %d doubles", rows, columns);
    open_file(0, MPI_DOUBLE, view);
    measure_ways(what, 6);
    close_file(&view);
}

/* Each row has a run of every rank, and then a gap. */
static void measure_gaps(int run, int gap, int rows)
{
    MPI_Datatype view;
    MPI_Type_vector(rows, run, run * size + gap, MPI_BYTE, &view);
    MPI_Type_contiguous(rows * run, MPI_BYTE, &interior);
    MPI_Type_commit(&view);
    MPI_Type_commit(&interior);
    block = (double *)filled((size_t)rows * run);

    char what[100];
    snprintf(what, sizeof what, "%d runs of %d B with gaps of %d B", rows, run, gap);
    open_file((MPI_Offset)rank * run, MPI_BYTE, view);
    measure_ways(what, 4);
    close_file(&view);
}

int main(int argc, char **argv)
{
    begin(&argc, &argv);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    measure_array(2048, 2048);
    measure_array(512, 512);
    measure_array(16384, 32);
    measure_gaps(8, 8, 32768);
    measure_gaps(512, 512, 4096);
    measure_gaps(64, 8192, 1024);
    MPI_Finalize();
}
