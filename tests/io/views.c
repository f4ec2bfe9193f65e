/* Random partitions of a file among the ranks, written and read through views in every way, and
 * checked with plain reads of the file. Some bytes belong to nobody, and must keep their value. */
#include "tests/check.h"

#include <stdbool.h>
#include <stdint.h>

#define MOST_BLOCKS 40
#define DISPLACEMENT 12
#define UNTOUCHED (-7)

static int rank, size;
static uint64_t state;

static int between(int low, int high)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return low + (int)((state >> 33) % (unsigned)(high - low + 1));
}

/* A tile of ints, cut into blocks that each have one owner. The owner `size` is nobody. */
struct partition {
    int blocks, tiles, tile_length;
    int starts[MOST_BLOCKS + 1], owners[MOST_BLOCKS];
};

static struct partition random_partition(int seed)
{
    static const int longest[] = {2, 40, 700, 9000};
    struct partition cut = {.blocks = between(size, MOST_BLOCKS)};
    int last_owner = between(size - 1, size);
    for (int b = 0; b < cut.blocks; b++) {
        cut.starts[b + 1] = cut.starts[b] + between(1, longest[seed % 4]);
        cut.owners[b] = between(0, last_owner);
    }
    cut.tile_length = cut.starts[cut.blocks];
    cut.tiles = (seed % 5 ? 3000 : 130000 * size) / cut.tile_length + 1;
    return cut;
}

static void set_view(MPI_File file, const struct partition *cut)
{
    int lengths[MOST_BLOCKS];
    for (int b = 0; b < cut->blocks; b++)
        lengths[b] = cut->owners[b] == rank ? cut->starts[b + 1] - cut->starts[b] : 0;
    MPI_Datatype blocks, tile;
    MPI_Type_indexed(cut->blocks, lengths, cut->starts, MPI_INT, &blocks);
    MPI_Type_create_resized(blocks, 0, cut->tile_length * sizeof(int), &tile);
    MPI_Type_commit(&tile);
    MPI_File_set_view(file, DISPLACEMENT, MPI_INT, tile, "native", MPI_INFO_NULL);
    MPI_Type_free(&blocks);
    MPI_Type_free(&tile);
}

/* Each int holds its own index in the file. Returns how many of the first `limit` are ours. */
static int fill(const struct partition *cut, int *data, int stride, int limit)
{
    int count = 0;
    for (int tile = 0; tile < cut->tiles * cut->tile_length; tile += cut->tile_length)
        for (int b = 0; b < cut->blocks; b++)
            if (cut->owners[b] == rank)
                for (int i = tile + cut->starts[b]; i < tile + cut->starts[b + 1] && i < limit; i++)
                    data[stride * count++] = i;
    return count;
}

static void move(MPI_File file, bool writing, int way, int *data, int count, MPI_Datatype type,
                 int expected)
{
    MPI_Status status;
    MPI_Request request;
    MPI_File_seek(file, 0, MPI_SEEK_SET);
    if (way == 0) {
        writing ? MPI_File_write(file, data, count, type, &status)
                : MPI_File_read(file, data, count, type, &status);
    } else if (way == 1) {
        writing ? MPI_File_iwrite_at_all(file, 0, data, count, type, &request)
                : MPI_File_iread_at_all(file, 0, data, count, type, &request);
        MPI_Wait(&request, &status);
    } else if (way == 2 && writing) {
        MPI_File_write_at_all_begin(file, 0, data, count, type);
        MPI_File_write_at_all_end(file, data, &status);
    } else if (way == 2) {
        MPI_File_read_all_begin(file, data, count, type);
        MPI_File_read_all_end(file, data, &status);
    } else {
        writing ? MPI_File_write_all(file, data, count, type, &status)
                : MPI_File_read_at_all(file, 0, data, count, type, &status);
    }
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK_EQ(count, expected);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* Rank 0 gives the file its first `known` ints. */
static void prepare_file(int *scratch, int known)
{
    if (rank == 0) {
        for (int i = 0; i < known; i++)
            scratch[i] = UNTOUCHED;
        FILE *plain = fopen("data", "w");
        CHECK(plain && fseek(plain, DISPLACEMENT, SEEK_SET) == 0);
        CHECK_EQ(fwrite(scratch, sizeof(int), known, plain), known);
        CHECK_EQ(fclose(plain), 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void check_file(const struct partition *cut, int *scratch, int total, int known)
{
    memset(scratch, 0, total * sizeof(int));
    FILE *plain = fopen("data", "r");
    CHECK(plain && fseek(plain, DISPLACEMENT, SEEK_SET) == 0);
    CHECK(fread(scratch, sizeof(int), total, plain) >= (size_t)known);
    CHECK_EQ(fgetc(plain), EOF);
    fclose(plain);
    for (int tile = 0; tile < total; tile += cut->tile_length)
        for (int b = 0; b < cut->blocks; b++)
            for (int i = tile + cut->starts[b]; i < tile + cut->starts[b + 1]; i++)
                CHECK_EQ(scratch[i], cut->owners[b] < size ? i : i < known ? UNTOUCHED : 0);
}

static void run(int seed)
{
    struct partition cut = random_partition(seed);
    int total = cut.tiles * cut.tile_length, known = between(0, total), stride = between(1, 2);
    int *data = calloc(total * 2, sizeof(int)), *back = calloc(total * 2, sizeof(int));
    CHECK(data && back);
    MPI_Datatype type;
    MPI_Type_create_resized(MPI_INT, 0, stride * sizeof(int), &type);
    MPI_Type_commit(&type);

    prepare_file(back, known);
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    set_view(file, &cut);
    int count = fill(&cut, data, stride, total);
    move(file, true, between(0, 4), data, count, type, count);
    if (rank == 0)
        check_file(&cut, back, total, known);

    /* Read it all back, then again from a file that ends too soon. */
    for (int limit = total, pass = 0; pass < 2; pass++, limit = between(0, total)) {
        MPI_File_set_size(file, DISPLACEMENT + limit * sizeof(int));
        memset(data, 0, total * 2 * sizeof(int));
        memset(back, 0, total * 2 * sizeof(int));
        int present = fill(&cut, data, stride, limit);
        move(file, false, between(0, 4), back, count, type, present);
        CHECK(memcmp(data, back, total * 2 * sizeof(int)) == 0);
        MPI_Offset end;
        MPI_File_seek(file, 0, MPI_SEEK_END);
        MPI_File_get_position(file, &end);
        CHECK_EQ(end, present);
    }
    MPI_File_close(&file);
    MPI_Type_free(&type);
    free(data);
    free(back);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    int seeds = argc > 1 ? atoi(argv[1]) : 40;
    for (int seed = 0; seed < seeds; seed++) {
        state = seed * 100 + size;
        run(seed);
    }
    MPI_Finalize();
}
