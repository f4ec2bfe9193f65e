/* Modes, pointers, atomic mode, data representations, and what is refused. */
#include "tests/check.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRATCH (MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE)

static int rank, size;

static MPI_File open_file(const char *name, int amode)
{
    MPI_File file;
    CHECK_OK(MPI_File_open(MPI_COMM_WORLD, name, amode, MPI_INFO_NULL, &file));
    return file;
}

static MPI_Offset shared_position(MPI_File file)
{
    MPI_Offset position;
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_OK(MPI_File_get_position_shared(file, &position));
    MPI_Barrier(MPI_COMM_WORLD);
    return position;
}

static void check_shared_pointer(void)
{
    MPI_File file = open_file("shared", SCRATCH);
    CHECK_OK(MPI_File_set_view(file, 3, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    int mine[] = {rank, rank}, back[2], counts[8] = {0};
    CHECK_OK(MPI_File_write_ordered(file, mine, 2, MPI_INT, MPI_STATUS_IGNORE));
    CHECK_EQ(shared_position(file), 2 * size);
    for (int i = 0; i < 50; i++)
        CHECK_OK(MPI_File_write_shared(file, mine, 2, MPI_INT, MPI_STATUS_IGNORE));
    CHECK_EQ(shared_position(file), 102 * size);

    CHECK_OK(MPI_File_seek_shared(file, -102 * size, MPI_SEEK_END));
    CHECK_OK(MPI_File_read_ordered_begin(file, back, 2, MPI_INT));
    CHECK_CLASS(MPI_File_read_all(file, back, 2, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_IO);
    CHECK_CLASS(MPI_File_write_all_end(file, back, MPI_STATUS_IGNORE), MPI_ERR_IO);
    CHECK_OK(MPI_File_read_ordered_end(file, back, MPI_STATUS_IGNORE));
    CHECK(back[0] == rank && back[1] == rank);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < 50; i++) {
        MPI_Request request;
        CHECK_OK(MPI_File_iread_shared(file, back, 2, MPI_INT, &request));
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(back[0] == back[1] && back[0] >= 0 && back[0] < size);
        counts[back[0]]++;
    }
    MPI_Allreduce(MPI_IN_PLACE, counts, 8, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQ(counts[rank], 50);
    CHECK_OK(MPI_File_close(&file));
    CHECK(file == MPI_FILE_NULL && access("shared", F_OK) != 0);
}

static void check_modes(void)
{
    MPI_File file;
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "file_perm", "0600");
    int amode = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY;
    CHECK_OK(MPI_File_open(MPI_COMM_WORLD, "modes", amode, info, &file));
    MPI_Info_free(&info);
    CHECK_CLASS(MPI_File_read(file, &amode, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ACCESS);
    CHECK_OK(MPI_File_preallocate(file, 10));
    CHECK_OK(MPI_File_preallocate(file, 5));
    CHECK_OK(MPI_File_sync(file));
    CHECK_OK(MPI_File_close(&file));
    struct stat facts;
    CHECK(stat("modes", &facts) == 0 && (facts.st_mode & 0777) == 0600 && facts.st_size == 10);
    CHECK_CLASS(MPI_File_open(MPI_COMM_WORLD, "modes", amode, MPI_INFO_NULL, &file),
                MPI_ERR_FILE_EXISTS);

    file = open_file("modes", MPI_MODE_WRONLY | MPI_MODE_APPEND | MPI_MODE_SEQUENTIAL);
    CHECK_EQ(shared_position(file), 10);
    CHECK_CLASS(MPI_File_write(file, "x", 1, MPI_CHAR, MPI_STATUS_IGNORE),
                MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK_OK(MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "internal",
                               MPI_INFO_NULL));
    MPI_Offset offset;
    CHECK_OK(MPI_File_get_byte_offset(file, 2, &offset));
    CHECK_EQ(offset, 18);
    CHECK_OK(MPI_File_close(&file));

    /* Another file that has taken the name is not deleted. */
    file = open_file("passing", SCRATCH);
    CHECK(rank > 0 || (rename("passing", "moved") == 0 && symlink("modes", "passing") == 0));
    CHECK_CLASS(MPI_File_close(&file), MPI_ERR_NO_SUCH_FILE);
    CHECK_EQ(access("passing", F_OK), 0);

    /* A file that is only read may be viewed with overlaps. */
    file = open_file("modes", MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE);
    CHECK_CLASS(MPI_File_set_size(file, 0), MPI_ERR_READ_ONLY);
    MPI_Datatype twice;
    MPI_Type_vector(2, 3, 0, MPI_CHAR, &twice);
    MPI_Type_commit(&twice);
    CHECK_OK(MPI_File_set_view(file, 0, MPI_CHAR, twice, "native", MPI_INFO_NULL));
    MPI_Status status;
    int count;
    CHECK_OK(MPI_File_read_all(file, (char[30]){0}, 30, MPI_CHAR, &status));
    MPI_Get_count(&status, MPI_CHAR, &count);
    CHECK_EQ(count, 19);
    for (int last = -1; last <= 0; last++) {
        MPI_Datatype reversed;
        MPI_Type_create_indexed_block(2, 1, (int[]){2, last}, MPI_CHAR, &reversed);
        MPI_Type_commit(&reversed);
        CHECK_REFUSED(MPI_File_set_view(file, 0, MPI_CHAR, reversed, "native", MPI_INFO_NULL),
                      MPI_ERR_IO, last ? "displacement -1" : "backwards");
        MPI_Type_free(&reversed);
    }
    CHECK_OK(MPI_File_close(&file));
    file = open_file("modes", SCRATCH);
    CHECK_REFUSED(MPI_File_set_view(file, 0, MPI_CHAR, twice, "native", MPI_INFO_NULL), MPI_ERR_IO,
                  "overlap");
    CHECK_OK(MPI_File_close(&file));
    MPI_Type_free(&twice);
}

/* All ranks write the same scattered bytes at once. Nobody ever reads a mixture. */
static void check_atomic_mode(void)
{
    MPI_File file = open_file("atomic", SCRATCH);
    MPI_Datatype scattered;
    MPI_Type_vector(50, 1, 5000, MPI_INT, &scattered);
    MPI_Type_commit(&scattered);
    CHECK_OK(MPI_File_set_view(file, 0, MPI_INT, scattered, "native", MPI_INFO_NULL));
    CHECK_OK(MPI_File_set_atomicity(file, 1));
    for (int round = 0; round < 40; round++) {
        int values[50];
        for (int i = 0; i < 50; i++)
            values[i] = round * size + rank;
        CHECK_OK(MPI_File_write_at(file, 0, values, 50, MPI_INT, MPI_STATUS_IGNORE));
        CHECK_OK(MPI_File_read_at(file, 0, values, 50, MPI_INT, MPI_STATUS_IGNORE));
        for (int i = 1; i < 50; i++)
            CHECK_EQ(values[i], values[0]);
    }
    MPI_Type_free(&scattered);
    CHECK_OK(MPI_File_close(&file));
}

/* A representation that keeps a long in one byte. */
static int narrow(void *user, MPI_Datatype type, int count, void *stored, MPI_Offset at,
                  void *state)
{
    for (int i = 0; i < count; i++)
        ((signed char *)stored)[i] = (signed char)((long *)user)[at + i];
    return type == MPI_LONG && !state ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static int widen(void *user, MPI_Datatype type, int count, void *stored, MPI_Offset at, void *state)
{
    for (int i = 0; i < count; i++)
        ((long *)user)[at + i] = ((unsigned char *)stored)[i];
    return type == MPI_LONG && !state ? MPI_SUCCESS : MPI_ERR_OTHER;
}

static int one_byte(MPI_Datatype type, MPI_Aint *extent, void *state)
{
    *extent = 1;
    return type == MPI_LONG && !state ? MPI_SUCCESS : MPI_ERR_OTHER;
}

/* Ranks interleave longs, each of which the file stores in `width` big-endian bytes. */
static void check_datarep(const char *datarep, int width)
{
    MPI_File file = open_file("converted", SCRATCH);
    MPI_Datatype column;
    MPI_Type_create_subarray(1, &size, &(int){1}, &rank, MPI_ORDER_C, MPI_LONG, &column);
    MPI_Type_commit(&column);
    CHECK_OK(MPI_File_set_view(file, 0, MPI_LONG, column, datarep, MPI_INFO_NULL));
    MPI_Aint extent;
    CHECK_OK(MPI_File_get_type_extent(file, column, &extent));
    CHECK_EQ(extent, size * width);

    long values[10], back[12];
    for (int i = 0; i < 10; i++)
        values[i] = i * size + rank;
    CHECK_OK(MPI_File_write_all(file, values, 10, MPI_LONG, MPI_STATUS_IGNORE));
    CHECK_OK(MPI_File_sync(file));
    MPI_Status status;
    int count;
    CHECK_OK(MPI_File_read_at_all(file, 0, back, 12, MPI_LONG, &status));
    MPI_Get_count(&status, MPI_LONG, &count);
    CHECK(count == 10 && memcmp(values, back, sizeof values) == 0);

    unsigned char bytes[10 * 8 * 4];
    CHECK_OK(MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL));
    CHECK_OK(MPI_File_read(file, bytes, 10 * size * width, MPI_BYTE, MPI_STATUS_IGNORE));
    for (int i = 0; i < 10 * size * width; i++)
        CHECK_EQ(bytes[i], i % width == width - 1 ? i / width : 0);
    MPI_Type_free(&column);
    CHECK_OK(MPI_File_close(&file));
}

static void check_refusals(void)
{
    MPI_File file;
    char text[MPI_MAX_ERROR_STRING];
    int error = MPI_File_open(MPI_COMM_WORLD, "no/such", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    CHECK_CLASS(error, MPI_ERR_NO_SUCH_FILE);
    MPI_Error_string(error, text, &error);
    CHECK_CONTAINS(text, "no/such");
    CHECK_CLASS(MPI_File_delete("absent", MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE);
    CHECK_CLASS(MPI_File_open(MPI_COMM_WORLD, ".", MPI_MODE_RDONLY, MPI_INFO_NULL, &file),
                MPI_ERR_BAD_FILE);
    CHECK_CLASS(MPI_File_open(MPI_COMM_WORLD, "x", MPI_MODE_CREATE, MPI_INFO_NULL, &file),
                MPI_ERR_AMODE);
    if (size > 1)
        CHECK_CLASS(MPI_File_open(MPI_COMM_WORLD, rank ? "x" : "y", SCRATCH, MPI_INFO_NULL, &file),
                    MPI_ERR_NOT_SAME);

    file = open_file("refusals", SCRATCH);
    if (size > 1)
        CHECK_CLASS(MPI_File_set_size(file, rank), MPI_ERR_NOT_SAME);
    CHECK_CLASS(MPI_File_set_view(file, 0, MPI_INT, MPI_SHORT, "native", MPI_INFO_NULL),
                MPI_ERR_TYPE);
    CHECK_CLASS(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "odd", MPI_INFO_NULL),
                MPI_ERR_UNSUPPORTED_DATAREP);
    CHECK_OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    CHECK_CLASS(MPI_File_write(file, text, 3, MPI_CHAR, MPI_STATUS_IGNORE), MPI_ERR_TYPE);
    CHECK_CLASS(MPI_File_write_at(file, 1L << 62, text, 1, MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_ARG);
    CHECK_CLASS(MPI_File_seek(file, -1, MPI_SEEK_CUR), MPI_ERR_ARG);
    CHECK_OK(MPI_File_close(&file));
}

/* A limit on file size cuts a write short as a full disk does. Every rank must hear of it. */
static void check_full_disk(void)
{
    const long limit = 1L << 30;
    struct rlimit limits;
    CHECK(getrlimit(RLIMIT_FSIZE, &limits) == 0);
    limits.rlim_cur = limit;
    CHECK(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && setrlimit(RLIMIT_FSIZE, &limits) == 0);
    MPI_File file = open_file("full", SCRATCH);
    int data[100] = {0};
    CHECK_CLASS(MPI_File_write_at(file, limit - 10, data, 100, MPI_INT, MPI_STATUS_IGNORE),
                MPI_ERR_NO_SPACE);
    MPI_Datatype column;
    MPI_Type_create_resized(MPI_INT, 0, size * sizeof(int), &column);
    MPI_Type_commit(&column);
    CHECK_OK(MPI_File_set_view(file, limit - 200 + rank * sizeof(int), MPI_INT, column, "native",
                               MPI_INFO_NULL));
    CHECK_CLASS(MPI_File_write_all(file, data, 100, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE);
    MPI_Type_free(&column);
    CHECK_OK(MPI_File_close(&file));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(size <= 8);
    check_shared_pointer();
    check_modes();
    check_atomic_mode();
    CHECK_OK(MPI_Register_datarep("narrow", widen, narrow, one_byte, NULL));
    CHECK_CLASS(MPI_Register_datarep("narrow", widen, narrow, one_byte, NULL), MPI_ERR_DUP_DATAREP);
    check_datarep("narrow", 1);
    check_datarep("external32", 4);
    check_refusals();
    check_full_disk();
    MPI_Finalize();
}
