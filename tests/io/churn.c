/* Files that come and go leave nothing behind: no memory, mapping or descriptor. */
#include "tests/io/forms.h"

#include <dirent.h>
#include <sys/stat.h>

#define COUNT 300
#define ROUNDS 300

static int rank, size, data[COUNT];

struct holdings {
    long kilobytes, mappings, descriptors;
};

/* Resident memory includes the pages of shared memory that this process has touched. */
static struct holdings holdings(void)
{
    struct holdings held = {0};
    char line[500];
    MPI_Barrier(MPI_COMM_WORLD);
    FILE *maps = fopen("/proc/self/smaps", "r");
    DIR *folder = opendir("/proc/self/fd");
    CHECK(maps && folder);
    while (fgets(line, sizeof line, maps)) {
        if (strncmp(line, "Rss:", 4) == 0) {
            held.kilobytes += strtol(line + 4, NULL, 10);
            held.mappings++;
        }
    }
    while (readdir(folder))
        held.descriptors++;
    fclose(maps);
    closedir(folder);
    return held;
}

static void use_files(int round)
{
    MPI_File file =
        open_on(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE);
    CHECK_OK(MPI_File_set_atomicity(file, round % 5 == 0));
    enum form form = round % FORMS;
    for (int writing = 1; writing >= 0; writing--) {
        view_runs(file, form >= SHARED ? 0 : rank * sizeof(int), 1, size + round % 3,
                  round % 11 ? "native" : "external32");
        move_all_as(form, writing, file, data, COUNT, MPI_INT);
    }
    CHECK_OK(MPI_File_close(&file));
    CHECK_CLASS(MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_RDONLY, MPI_INFO_NULL, &file),
                MPI_ERR_NO_SUCH_FILE);

    MPI_File reader = open_end_at_once("fifo", MPI_MODE_RDONLY | MPI_MODE_SEQUENTIAL);
    file = open_on(MPI_COMM_WORLD, "fifo", MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
    move_all_as(SHARED + round % 4, true, file, data, 10, MPI_INT);
    move_all_as(SHARED + round % 4, false, reader, data, 10, MPI_INT);
    CHECK_OK(MPI_File_close(&file));
    CHECK_OK(MPI_File_close(&reader));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK(rank > 0 || mkfifo("fifo", 0600) == 0);
    for (int round = 0; round < ROUNDS; round++)
        use_files(round);
    struct holdings before = holdings();
    for (int round = 0; round < 3 * ROUNDS; round++)
        use_files(round);
    struct holdings after = holdings();
    CHECK_EQ(after.descriptors, before.descriptors);
#if !defined(__SANITIZE_ADDRESS__) /* which keeps freed memory, and finds leaks itself */
    CHECK_THAT(after.mappings <= before.mappings + 2, "%ld mappings became %ld", before.mappings,
               after.mappings);
    /* Under --check, freed blocks wait in a quarantine, and the heap takes longer to settle. */
    long slack = getenv("CHALK_CHECK") ? 1000 : 120;
    CHECK_THAT(after.kilobytes <= before.kilobytes + slack, "%ld kB became %ld kB",
               before.kilobytes, after.kilobytes);
#endif
    MPI_Finalize();
}
