/* What Chalk asks of the kernel, and what it does when that refuses. This program's definitions of
 * the system calls come before the C library's. */
#include "tests/io/forms.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#define COUNT 50000
#define SCRATCH (MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE)

static int rank, size, data[COUNT], back[COUNT];
static int syncs, sync_error, fallocate_error, mappings;

static enum trouble {
    NONE,
    NO_MAPPING,
    FAULTS,    /* every store raises SIGBUS, but pwrite works */
    FULL_DISK, /* and pwrite finds room for just one byte */
    SHORT_WRITES,
    NETWORK,
    UNREADABLE,
    TROUBLES
} trouble;

static bool is_ours(int descriptor)
{
    struct stat named, given;
    return stat("data", &named) == 0 && fstat(descriptor, &given) == 0 &&
           named.st_ino == given.st_ino && named.st_dev == given.st_dev;
}

static int refuse(int number)
{
    errno = number;
    return -1;
}

int fsync(int descriptor)
{
    syncs += is_ours(descriptor);
    int error = sync_error;
    sync_error = 0;
    return error ? refuse(error) : 0;
}

int fallocate(int descriptor, int mode, off_t offset, off_t length)
{
    if (fallocate_error && is_ours(descriptor) && (fallocate_error != EINTR || length > 10000))
        return refuse(fallocate_error);
    return (int)syscall(SYS_fallocate, descriptor, mode, offset, length);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t length, off_t offset)
{
    static unsigned calls;
    if (trouble == FULL_DISK && length > 1)
        return refuse(ENOSPC);
    if (trouble == SHORT_WRITES && ++calls % 2)
        return refuse(EINTR);
    return syscall(SYS_pwrite64, descriptor, bytes,
                   trouble == SHORT_WRITES ? length / 2 + length % 2 : length, offset);
}

int fstatfs(int descriptor, struct statfs *system)
{
    int result = (int)syscall(SYS_fstatfs, descriptor, system);
    system->f_type = trouble == NETWORK ? 0x6969 /* NFS */ : 0xef53 /* ext4 */;
    return result;
}

int open(const char *path, int flags, ...)
{
    if (trouble == UNREADABLE && strcmp(path, "data") == 0 && (flags & O_ACCMODE) != O_WRONLY)
        return refuse(EACCES);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, 0600);
}

/* Sanitizers call this before they are ready for instrumented code. */
__attribute__((no_sanitize("address", "thread", "undefined"))) void *
mmap(void *address, size_t length, int protection, int flags, int descriptor, off_t offset)
{
    if (size > 0 && descriptor >= 0 && is_ours(descriptor)) {
        mappings++;
        if (trouble == NO_MAPPING)
            return refuse(ENODEV), MAP_FAILED;
        if (trouble == FAULTS || trouble == FULL_DISK)
            offset += 1 << 30; /* beyond the file's end */
    }
    return (void *)syscall(SYS_mmap, address, length, protection, flags, descriptor, offset);
}

static int syncs_of_close(MPI_File *file)
{
    syncs = 0;
    CHECK_OK(MPI_File_close(file));
    MPI_Allreduce(MPI_IN_PLACE, &syncs, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return syncs;
}

static MPI_File written_by_last_rank(int amode, enum form form)
{
    MPI_File file = open_on(MPI_COMM_WORLD, "data", amode);
    move_all_as(form, true, file, data, rank == size - 1, MPI_INT);
    return file;
}

static void check_close_syncs(void)
{
    const int kept = MPI_MODE_CREATE | MPI_MODE_RDWR;
    MPI_File file;
    for (int form = 0; form < FORMS; form++) {
        file = written_by_last_rank(kept, form);
        CHECK_EQ(syncs_of_close(&file), 1);
        file = open_on(MPI_COMM_WORLD, "data", kept);
        move_all_as(form, false, file, back, rank == 0, MPI_INT);
        CHECK_EQ(syncs_of_close(&file), 0);
        file = written_by_last_rank(SCRATCH, form);
        CHECK_EQ(syncs_of_close(&file), 0);
    }
    for (int preallocate = 0; preallocate < 2; preallocate++) {
        file = open_on(MPI_COMM_WORLD, "data", kept);
        CHECK_OK(preallocate ? MPI_File_preallocate(file, 100) : MPI_File_set_size(file, 10));
        CHECK_EQ(syncs_of_close(&file), 1);
    }

    file = written_by_last_rank(kept, AT);
    sync_error = EINTR;
    CHECK_EQ(syncs_of_close(&file), 2);
    file = written_by_last_rank(kept, AT);
    sync_error = EDQUOT;
    CHECK_REFUSED(MPI_File_close(&file), MPI_ERR_QUOTA, "could not sync \"data\"");
    CHECK(file == MPI_FILE_NULL);
    sync_error = 0;

    MPI_Info hint, used;
    MPI_Info_create(&hint);
    MPI_Info_set(hint, "chalk_sync_on_close", "false");
    for (int when = 0; when < 3; when++) {
        CHECK_OK(MPI_File_open(MPI_COMM_WORLD, "data", kept, when ? MPI_INFO_NULL : hint, &file));
        CHECK_OK(MPI_File_set_info(file, when == 1 ? hint : MPI_INFO_NULL));
        CHECK_OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native",
                                   when == 2 ? hint : MPI_INFO_NULL));
        move_all_as(ALL, true, file, data, 1, MPI_INT);
        char value[8] = "";
        CHECK_OK(MPI_File_get_info(file, &used));
        MPI_Info_get_string(used, "chalk_sync_on_close", &(int){sizeof value}, value, &(int){0});
        CHECK_STR(value, "false");
        MPI_Info_free(&used);
        CHECK_EQ(syncs_of_close(&file), 0);
    }
    MPI_Info_free(&hint);
    file = open_on(MPI_COMM_WORLD, "data", SCRATCH);
    CHECK_OK(MPI_File_close(&file));
}

static void check_preallocation(int error)
{
    MPI_File file = open_on(MPI_COMM_WORLD, "data", SCRATCH);
    move_all_as(AT_ALL, true, file, data, 100, MPI_INT);
    fallocate_error = error;
    CHECK_CLASS(MPI_File_preallocate(file, 600001),
                error == ENOSPC ? MPI_ERR_NO_SPACE : MPI_SUCCESS);
    CHECK_CLASS(MPI_File_preallocate(file, 5), error == ENOSPC ? MPI_ERR_NO_SPACE : MPI_SUCCESS);
    fallocate_error = 0;
    MPI_Offset bytes;
    CHECK_OK(MPI_File_get_size(file, &bytes));
    CHECK_EQ(bytes, error == ENOSPC ? 400 : 600001);
    move_all_as(AT, false, file, back, 100, MPI_INT);
    CHECK(memcmp(data, back, 100 * sizeof(int)) == 0);
    CHECK_OK(MPI_File_close(&file));
}

static void on_bus_error(int number)
{
    _exit(number);
}

/* The program has SIGBUS blocked or handled, and finds it so afterwards. */
static void check_strided_write(enum form form, enum trouble kind, bool blocked)
{
    sigset_t bus_error, mask;
    sigemptyset(&bus_error);
    sigaddset(&bus_error, SIGBUS);
    CHECK_EQ(sigprocmask(blocked ? SIG_BLOCK : SIG_UNBLOCK, &bus_error, NULL), 0);
    CHECK(signal(SIGBUS, on_bus_error) != SIG_ERR);

    trouble = kind;
    mappings = 0;
    int unique = form % 3 ? 0 : MPI_MODE_UNIQUE_OPEN;
    MPI_File file = open_on(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY | unique);
    view_runs(file, rank * 8 * sizeof(int), 8, 8 * size + 1, "native");
    int moved = 0;
    CHECK_CLASS(move_as(form, true, file, data, COUNT, MPI_INT, &moved),
                kind == FULL_DISK ? MPI_ERR_NO_SPACE : MPI_SUCCESS);
    CHECK_OK(MPI_File_close(&file));
    trouble = NONE;
    MPI_Allreduce(MPI_IN_PLACE, &mappings, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQ(mappings > 0, (kind != NETWORK || unique) && kind != UNREADABLE);
    CHECK(signal(SIGBUS, SIG_DFL) == on_bus_error);
    CHECK(sigprocmask(SIG_UNBLOCK, &bus_error, &mask) == 0);
    CHECK_EQ(sigismember(&mask, SIGBUS), blocked);

    file = open_on(MPI_COMM_WORLD, "data", SCRATCH);
    if (kind != FULL_DISK) {
        view_runs(file, rank * 8 * sizeof(int), 8, 8 * size + 1, "native");
        move_all_as(AT, false, file, back, COUNT, MPI_INT);
        CHECK(memcmp(data, back, sizeof data) == 0);
        view_runs(file, 8 * size * sizeof(int), 1, 8 * size + 1, "native");
        CHECK_OK(move_as(AT, false, file, back, COUNT, MPI_INT, &moved));
        CHECK_EQ(moved, COUNT / 8 - 1);
        while (moved > 0)
            CHECK_EQ(back[--moved], 0);
    }
    CHECK_OK(MPI_File_close(&file));
}

static int backing;
static volatile sig_atomic_t faults;

static void lengthen_backing(int number)
{
    faults += number == SIGBUS && ftruncate(backing, sizeof data) == 0;
}

/* The start of the program's buffer maps an empty file. That fault is the program's to mend. */
static void check_programs_own_fault(void)
{
    CHECK((backing = memfd_create("backing", 0)) >= 0);
    void *buffer = mmap(NULL, sizeof data, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mmap(buffer, 1, PROT_READ, MAP_SHARED | MAP_FIXED, backing, 0) == buffer);
    CHECK_EQ(sigaction(SIGBUS, &(struct sigaction){.sa_handler = lengthen_backing}, NULL), 0);
    MPI_File file = open_on(MPI_COMM_WORLD, "data", SCRATCH);
    view_runs(file, rank * sizeof(int), 1, size + 1, "native");
    move_all_as(AT, true, file, buffer, COUNT, MPI_INT);
    CHECK_EQ(faults, 1);
    CHECK_OK(MPI_File_close(&file));
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < COUNT; i++)
        data[i] = i + 1;
    check_close_syncs();
    const int errors[] = {0, EOPNOTSUPP, EINTR, ENOSPC};
    for (int i = 0; i < 4; i++)
        check_preallocation(errors[i]);
    for (int i = 0; i < COUNT; i++)
        data[i] = i * size + rank + 1;
    for (int kind = 0; kind < TROUBLES; kind++)
        for (int form = 0; form < SHARED; form++)
            check_strided_write(form, kind, form / 2 % 2);
    check_programs_own_fault();
    MPI_Finalize();
}
