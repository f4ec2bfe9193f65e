/* A write changes only its own bytes. In every form, through views of many shapes, the ranks write
 * their runs while a thread that knows nothing of MPI writes into the gaps between them. */
#include "tests/io/forms.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#define WATCHED 48

static int rank, size;

/* In ints. The file is `rows` rows, each with a run of every rank and then a gap. */
static const struct shape {
    int run, gap, rows;
} shapes[] = {{1, 1, 7},      {1, 1, 3000},  {1, 3, 70000},   {3, 1, 500},
              {32, 32, 2500}, {500, 2, 300}, {40, 1500, 100}, {2100, 9, 70},
              {9000, 1, 20},  {2, 7000, 40}, {3000, 1, 90}};

enum variant {
    NEW_FILE,
    OLD_FILE,
    OUTGROWN, /* the rival writes beyond the last run as well */
    EXTERNAL32,
    ATOMIC,
    WRITE_ONLY,
    VARIANTS
};

struct rival {
    int descriptor, count, values[WATCHED + 1];
    off_t places[WATCHED + 1];
    atomic_bool has_begun, must_stop;
};

/* Counts upwards in each of its places, so a stale value that is written back shows. */
static void *write_into_gaps(void *argument)
{
    struct rival *rival = argument;
    rival->has_begun = true;
    for (bool last = false; !last; sched_yield()) {
        last = rival->must_stop;
        for (int i = 0; i < rival->count; i++) {
            int found = 0;
            CHECK(pread(rival->descriptor, &found, sizeof found, rival->places[i]) >= 0);
            CHECK_THAT(found == rival->values[i], "byte %ld went back from %d to %d",
                       (long)rival->places[i], rival->values[i], found);
            rival->values[i]++;
            CHECK_EQ(pwrite(rival->descriptor, &rival->values[i], sizeof(int), rival->places[i]),
                     sizeof(int));
        }
    }
    return NULL;
}

static void check_file(struct shape shape, enum variant variant, const struct rival *rival)
{
    int period = shape.run * size + shape.gap;
    int length = period * shape.rows - (variant == OUTGROWN ? 0 : shape.gap);
    int *found = calloc(length + 1, sizeof(int));
    CHECK_EQ(pread(rival->descriptor, found, (length + 1) * sizeof(int), 0), length * sizeof(int));
    for (int i = 0; i < rival->count; i++) {
        CHECK_EQ(found[rival->places[i] / sizeof(int)], rival->values[i]);
        found[rival->places[i] / sizeof(int)] = 0;
    }
    for (int i = 0; i < length; i++)
        CHECK_EQ(variant == EXTERNAL32 ? (int)ntohl(found[i]) : found[i],
                 i % period < shape.run * size ? i + 1 : 0);
    free(found);
}

/* Each int holds its index in the file, plus one. The shared pointer needs one view for all. */
static int *share_out(MPI_File file, enum form form, struct shape shape, const char *datarep)
{
    int period = shape.run * size + shape.gap, count = shape.run * shape.rows;
    int run = form >= SHARED ? shape.run * size : shape.run;
    int displacement = form >= SHARED ? 0 : rank * shape.run;
    view_runs(file, displacement * sizeof(int), run, period, datarep);
    int *data = malloc(count * sizeof(int));
    for (int i = 0, index = form >= SHARED ? rank * count : 0; i < count; i++, index++)
        data[i] = displacement + index / run * period + index % run + 1;
    return data;
}

static void run(enum form form, struct shape shape, enum variant variant)
{
    int period = shape.run * size + shape.gap;
    struct rival rival = {.count = shape.rows <= WATCHED ? shape.rows - 1 : WATCHED};
    for (int i = 0; i < rival.count; i++)
        rival.places[i] =
            ((off_t)i * (shape.rows - 1) / rival.count * period + period - 1) * sizeof(int);
    if (variant == OUTGROWN)
        rival.places[rival.count++] = ((off_t)shape.rows * period - 1) * sizeof(int);

    int amode = variant == WRITE_ONLY ? MPI_MODE_WRONLY : MPI_MODE_RDWR;
    MPI_File file =
        open_on(MPI_COMM_WORLD, "data", amode | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE);
    if (variant == OLD_FILE)
        CHECK_OK(MPI_File_set_size(file, (period * shape.rows - shape.gap) * sizeof(int)));
    CHECK_OK(MPI_File_set_atomicity(file, variant == ATOMIC));
    int *data = share_out(file, form, shape, variant == EXTERNAL32 ? "external32" : "native");

    pthread_t thread = 0;
    if (rank == 0) {
        CHECK((rival.descriptor = open("data", O_RDWR)) >= 0);
        CHECK_EQ(pthread_create(&thread, NULL, write_into_gaps, &rival), 0);
        while (!rival.has_begun)
            sched_yield();
    }
    MPI_Barrier(MPI_COMM_WORLD);
    bool takes_turns = form == SHARED || form == NONBLOCKING_SHARED;
    for (int turn = 0; turn < size; turn++) {
        if (turn == (takes_turns ? rank : 0))
            move_all_as(form, true, file, data, shape.run * shape.rows, MPI_INT);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank == 0) {
        rival.must_stop = true;
        CHECK_EQ(pthread_join(thread, NULL), 0);
        check_file(shape, variant, &rival);
        CHECK_EQ(close(rival.descriptor), 0);
    }
    CHECK_OK(MPI_File_close(&file));
    free(data);
}

/* Blocks that no run touches stay holes, in a file of clusters of short runs. */
static void check_holes(enum form form, int cluster, int spacing, int apart)
{
    const int clusters = cluster > 1000 ? 3 : 40;
    MPI_File file =
        open_on(MPI_COMM_WORLD, "data", MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE);
    MPI_Datatype runs, tile;
    MPI_Type_vector(cluster, 1, spacing * size, MPI_INT, &runs);
    MPI_Type_create_resized(runs, 0, (MPI_Aint)apart * size, &tile);
    MPI_Type_commit(&tile);
    CHECK_OK(MPI_File_set_view(file, rank * sizeof(int), MPI_INT, tile, "native", MPI_INFO_NULL));
    int *data = calloc((size_t)clusters * cluster, sizeof(int));
    move_all_as(form, true, file, data, clusters * cluster, MPI_INT);
    MPI_Barrier(MPI_COMM_WORLD);

    if (rank == 0) {
        int model = open("model", O_WRONLY | O_CREAT | O_EXCL, 0600);
        for (off_t i = 0; i < (off_t)clusters * cluster; i++) {
            off_t offset = i / cluster * apart * size + i % cluster * spacing * size * sizeof(int);
            CHECK_EQ(pwrite(model, data, size * sizeof(int), offset), size * sizeof(int));
        }
        struct stat ours, needed;
        CHECK(stat("data", &ours) == 0 && fstat(model, &needed) == 0);
        CHECK_EQ(ours.st_size, needed.st_size);
        CHECK_THAT(ours.st_blocks <= needed.st_blocks * 5 / 4, "%ld blocks where %ld would do",
                   (long)ours.st_blocks, (long)needed.st_blocks);
        CHECK(close(model) == 0 && unlink("model") == 0);
    }
    CHECK_OK(MPI_File_close(&file));
    MPI_Type_free(&runs);
    MPI_Type_free(&tile);
    free(data);
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    /* Each shape meets every form and every variant; the rank count shifts which meet each other.
     */
    for (int shape = 0; shape < (int)(sizeof shapes / sizeof *shapes); shape++)
        for (int form = 0; form < FORMS; form++)
            run(form, shapes[shape], (shape + form + size) % VARIANTS);
    for (enum form form = AT; form <= ALL; form++) {
        check_holes(form, 100, 2, 100000);
        check_holes(form, 1000, 2, 70000000);
        check_holes(form, 20, 2, 32768);
        check_holes(form, 50000, 2, 5000000);
        check_holes(form, 50, 6000, 50 * 24000);
    }
    MPI_Finalize();
}
