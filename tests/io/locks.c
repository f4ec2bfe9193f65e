/* The program's own locks are neither waited for nor released, and atomic mode holds without. */
#include "tests/io/forms.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define COUNT 2000

enum lock {
    POSIX_WRITE,
    POSIX_READ,
    LOCKF,
    OPEN_DESCRIPTION,
    FLOCK,
    LOCKS
};

static int rank, size, data[COUNT];

static void take(enum lock lock, int descriptor)
{
    struct flock whole = {.l_type = lock == POSIX_READ ? F_RDLCK : F_WRLCK};
    CHECK_EQ(lock == LOCKF ? lockf(descriptor, F_TLOCK, 0)
             : lock == FLOCK
                 ? flock(descriptor, LOCK_EX | LOCK_NB)
                 : fcntl(descriptor, lock == OPEN_DESCRIPTION ? F_OFD_SETLK : F_SETLK, &whole),
             0);
}

/* As another open of the file sees it, which `probe` is. */
static void check_still_held(enum lock lock, int probe)
{
    struct flock whole = {.l_type = F_WRLCK};
    MPI_Barrier(MPI_COMM_WORLD);
    if (lock == FLOCK) {
        CHECK(flock(probe, LOCK_SH | LOCK_NB) != 0);
    } else {
        CHECK_EQ(fcntl(probe, F_OFD_GETLK, &whole), 0);
        CHECK_EQ(whole.l_type, lock == POSIX_READ ? F_RDLCK : F_WRLCK);
        CHECK(whole.l_start == 0 && whole.l_len == 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static int count_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static void use_in_every_way(enum lock lock, int probe, int amode, bool atomic)
{
    MPI_File file = open_on(MPI_COMM_WORLD, "data", amode);
    CHECK_OK(MPI_File_set_atomicity(file, atomic));
    for (int form = 0; form < FORMS; form++) {
        for (int writing = amode != MPI_MODE_RDONLY; writing >= (amode == MPI_MODE_WRONLY);
             writing--) {
            int period = form % 2 ? 1 : size + 1;
            view_runs(file, form >= SHARED ? 0 : rank * sizeof(int), 1, period, "native");
            move_all_as(form, writing, file, data, COUNT, MPI_INT);
            check_still_held(lock, probe);
        }
    }
    MPI_Offset bytes;
    CHECK_OK(MPI_File_get_size(file, &bytes));
    if (amode != MPI_MODE_RDONLY) {
        CHECK_OK(MPI_File_preallocate(file, bytes + 1));
        CHECK_OK(MPI_File_set_size(file, bytes));
    }
    CHECK_OK(MPI_File_close(&file));
    check_still_held(lock, probe);
}

static void check_lock(enum lock lock, int holder)
{
    int before = count_descriptors();
    int descriptor = open("data", O_RDWR | O_CREAT, 0600), probe = open("data", O_RDWR);
    CHECK(descriptor >= 0 && probe >= 0);
    if (rank == holder)
        take(lock, descriptor);
    use_in_every_way(lock, probe, MPI_MODE_RDWR, false);
    use_in_every_way(lock, probe, MPI_MODE_WRONLY, true);
    use_in_every_way(lock, probe, MPI_MODE_RDONLY, true);

    /* Opens that fail do no harm either, and descriptors do not pile up. */
    MPI_File file;
    int settled = count_descriptors();
    for (int i = 0; i < 20; i++) {
        file = open_on(MPI_COMM_WORLD, "data", i % 2 ? MPI_MODE_RDWR : MPI_MODE_RDONLY);
        CHECK_OK(MPI_File_close(&file));
    }
    CHECK_CLASS(MPI_File_open(MPI_COMM_WORLD, "data",
                              MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL, MPI_INFO_NULL,
                              &file),
                MPI_ERR_FILE_EXISTS);
    if (size > 1)
        CHECK_CLASS(MPI_File_open(MPI_COMM_WORLD, rank == holder ? "data" : "other",
                                  MPI_MODE_RDWR | MPI_MODE_CREATE, MPI_INFO_NULL, &file),
                    MPI_ERR_NOT_SAME);
    CHECK_EQ(count_descriptors(), settled);
    if (rank == holder)
        CHECK_OK(MPI_File_delete("data", MPI_INFO_NULL));
    check_still_held(lock, probe);

    CHECK(close(descriptor) == 0 && close(probe) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    file = open_on(MPI_COMM_WORLD, "/dev/null", MPI_MODE_RDONLY);
    CHECK_OK(MPI_File_close(&file));
    CHECK_EQ(count_descriptors(), before);
}

static void check_lock_of_another(void)
{
    int before = count_descriptors();
    int descriptor = rank == 0 ? open("theirs", O_RDWR | O_CREAT, 0600) : -1;
    if (rank == 0)
        take(POSIX_READ, descriptor);
    MPI_File file = open_on(MPI_COMM_WORLD, "theirs", MPI_MODE_RDONLY);
    CHECK_OK(MPI_File_close(&file));
    CHECK(rank == 0 || count_descriptors() == before);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(rank > 0 || close(descriptor) == 0);
}

/* Nobody reads a mixture of writes, whether the ranks opened the file together or each alone. */
static void check_atomic_mode(MPI_Comm comm, int period)
{
    MPI_File file = open_on(comm, "atomic", MPI_MODE_RDWR | MPI_MODE_CREATE);
    CHECK_OK(MPI_File_set_atomicity(file, 1));
    view_runs(file, 0, 1, period, "native");
    int count = period > 1000 ? 30 : COUNT;
    MPI_Barrier(MPI_COMM_WORLD);
    for (int round = 0; round < 300; round++) {
        for (int i = 0; i < count; i++)
            data[i] = round * size + rank;
        move_all_as(round % 2 ? AT : NONBLOCKING_AT, true, file, data, count, MPI_INT);
        move_all_as(AT, false, file, data, count, MPI_INT);
        for (int i = 1; i < count; i++)
            CHECK_EQ(data[i], data[0]);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_OK(MPI_File_close(&file));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int probe = open("probe", O_RDWR | O_CREAT, 0600);
    bool sees_locks = fcntl(probe, F_OFD_GETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
    CHECK_EQ(close(probe), 0);
    for (int lock = 0; sees_locks && lock <= LOCKS; lock++)
        check_lock(lock % LOCKS, lock < LOCKS ? lock % size : size - 1);
    check_lock_of_another();
    for (int period = 1; period < 10000; period *= 20) {
        check_atomic_mode(MPI_COMM_WORLD, period);
        check_atomic_mode(MPI_COMM_SELF, period);
    }
    MPI_Finalize();
    if (!sees_locks)
        puts("the kernel has no F_OFD_GETLK, so only atomic mode was tested");
    return sees_locks ? 0 : 77;
}
