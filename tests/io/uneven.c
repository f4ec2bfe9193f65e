/* Collective calls in which the last rank is unlike the others: late, idle or mistaken. */
#include "tests/check.h"

#include <unistd.h>

#define COUNT 1000

static int rank, size, is_last;
static int data[COUNT];

/* The ranks' ints take turns in the file, so collective calls exchange them. */
static MPI_File open_columns(void)
{
    MPI_File file;
    CHECK_OK(MPI_File_open(MPI_COMM_WORLD, "data",
                           MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                           MPI_INFO_NULL, &file));
    MPI_Datatype column;
    MPI_Type_create_resized(MPI_INT, 0, size * sizeof(int), &column);
    MPI_Type_commit(&column);
    CHECK_OK(MPI_File_set_view(file, rank * sizeof(int), MPI_INT, column, "native", MPI_INFO_NULL));
    MPI_Type_free(&column);
    for (int i = 0; i < COUNT; i++)
        data[i] = i * size + rank;
    return file;
}

static void read_back(MPI_File file, MPI_Offset offset, int count)
{
    int back[COUNT], got;
    MPI_Status status;
    CHECK_OK(MPI_File_read_at_all(file, offset, back, count, MPI_INT, &status));
    MPI_Get_count(&status, MPI_INT, &got);
    CHECK_EQ(got, count);
    CHECK(memcmp(back, data, count * sizeof(int)) == 0);
}

/* A rank sees its own writes, though the file was shorter when the others began to read. */
static void late_writer(void)
{
    MPI_File file = open_columns();
    if (is_last)
        usleep(100000);
    CHECK_OK(MPI_File_write_at(file, 0, data, COUNT, MPI_INT, MPI_STATUS_IGNORE));
    read_back(file, 0, COUNT);
    CHECK_OK(MPI_File_close(&file));
}

static void empty_view(void)
{
    MPI_File file = open_columns();
    MPI_Datatype tile;
    MPI_Type_vector(is_last ? 0 : COUNT, 1, size, MPI_INT, &tile);
    MPI_Type_commit(&tile);
    CHECK_OK(MPI_File_set_view(file, rank * sizeof(int), MPI_INT, tile, "native", MPI_INFO_NULL));
    MPI_Type_free(&tile);
    int count = is_last ? 0 : COUNT - 1;
    CHECK_OK(MPI_File_write_at_all(file, 1, data, count, MPI_INT, MPI_STATUS_IGNORE));
    read_back(file, 1, count);
    CHECK_OK(MPI_File_close(&file));
}

/* Errors on files return by default, so a rank that has one must not leave the others waiting. */
static void bad_arguments(void)
{
    MPI_File file = open_columns();
    CHECK_CLASS(MPI_File_write_at_all(file, -is_last, data, COUNT, MPI_INT, MPI_STATUS_IGNORE),
                is_last ? MPI_ERR_ARG : MPI_SUCCESS);
    CHECK_REFUSED(MPI_File_set_view(file, -is_last, MPI_INT, MPI_INT, "native", MPI_INFO_NULL),
                  MPI_ERR_ARG, "disp is -1");
    CHECK_REFUSED(MPI_File_set_size(file, -is_last), MPI_ERR_ARG, "size is -1");
    CHECK_REFUSED(MPI_File_seek_shared(file, 0, is_last ? -1 : MPI_SEEK_SET), MPI_ERR_ARG,
                  "whence is -1");
    read_back(file, 0, is_last ? 0 : COUNT);

    int error = MPI_File_read_ordered(file, data, is_last ? -1 : 1, MPI_INT, MPI_STATUS_IGNORE);
    if (is_last)
        CHECK_REFUSED(error, MPI_ERR_COUNT, "is -1");
    else
        CHECK_OK(error);
    MPI_Offset position;
    CHECK_OK(MPI_File_get_position_shared(file, &position));
    CHECK_EQ(position, size - 1);
    CHECK_OK(MPI_File_close(&file));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    is_last = rank == size - 1;
    late_writer();
    empty_view();
    bad_arguments();
    MPI_Finalize();
}
