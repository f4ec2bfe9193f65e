/* Memory files, and ranges of bytes that may span several. */
#include "src/shm/volumes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENOUGH_BYTES ((size_t)1 << 46)

int first_volume = -1;

static size_t limit_on(int resource)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit))
        die("cannot read a resource limit: %s", strerror(errno));
    return MIN(limit.rlim_cur, ENOUGH_BYTES);
}

bool volumes_create(struct volumes *volumes)
{
    *volumes =
        (struct volumes){.bytes_each = limit_on(RLIMIT_FSIZE) / GRAIN * GRAIN, .maker = getpid()};
    if (!volumes->bytes_each) {
        errno = EFBIG;
        return false;
    }
    /* They leave most of the open files to the ranks' pipes. */
    size_t wanted = MIN(ENOUGH_BYTES / volumes->bytes_each, limit_on(RLIMIT_NOFILE) / 16);
    do {
        struct stat status;
        int file = memfd_create("chalk-mpi", MFD_CLOEXEC);
        if (file < 0 || fchmod(file, S_IRUSR | S_IWUSR) || fstat(file, &status) ||
            (wanted > 1 && ftruncate(file, (off_t)volumes->bytes_each)))
            return false;
        volumes->files[volumes->count].number = file;
        volumes->files[volumes->count].inode = status.st_ino;
    } while (++volumes->count < (int)MIN(wanted, MAX_VOLUMES));
    first_volume = volumes->files[0].number;
    return true;
}

size_t volumes_capacity(const struct volumes *volumes)
{
    /* A script may have given one rank a lower limit than its mpiexec's. */
    return volumes->count > 1 ? volumes->bytes_each * (size_t)volumes->count
                              : MIN(volumes->bytes_each, limit_on(RLIMIT_FSIZE));
}

bool volumes_grow(const struct volumes *volumes, size_t bytes)
{
    /* Going past the limit would be a signal, not an error. */
    if (bytes > volumes_capacity(volumes)) {
        errno = EFBIG;
        return false;
    }
    return volumes->count > 1 || ftruncate(first_volume, (off_t)bytes) == 0;
}

static int borrow(const struct volumes *volumes, size_t index)
{
    char path[64];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", volumes->maker, volumes->files[index].number);
    if (stat(path, &status) == 0 && status.st_ino == volumes->files[index].inode)
        return open(path, O_RDWR | O_CLOEXEC);
    errno = EFBIG; /* the maker is out of sight, so one volume is all there is */
    return -1;
}

/* The part of a range that lies in one file, and where it is to be mapped. */
struct volume_piece {
    int file;
    off_t from;
    size_t bytes;
    uintptr_t address;
};

static bool for_each_piece(const struct volumes *volumes, size_t from, size_t bytes, void *start,
                           bool (*act)(struct volume_piece))
{
    ASSERT(from + bytes <= volumes->bytes_each * (size_t)volumes->count);
    bool worked = true;
    for (size_t done = 0; worked && done < bytes;) {
        size_t index = (from + done) / volumes->bytes_each;
        size_t inside = (from + done) % volumes->bytes_each;
        struct volume_piece piece = {index ? borrow(volumes, index) : first_volume, (off_t)inside,
                                     MIN(bytes - done, volumes->bytes_each - inside),
                                     (uintptr_t)start + done};
        worked = piece.file >= 0 && act(piece);
        if (index && piece.file >= 0)
            close(piece.file);
        done += piece.bytes;
    }
    return worked;
}

static bool map_piece(struct volume_piece piece)
{
    return mmap((void *)piece.address, piece.bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                piece.file, piece.from) != MAP_FAILED;
}

/* Before Linux 6.11, a signal undoes the whole call. Under a fast timer only short ones finish. */
static bool reserve_piece(struct volume_piece piece)
{
    for (size_t done = 0, most = piece.bytes; done < piece.bytes;) {
        size_t step = MIN(most, piece.bytes - done);
        if (!(errno = posix_fallocate(piece.file, piece.from + (off_t)done, (off_t)step)))
            done += step;
        else if (errno == EINTR)
            most = MAX(step / 2, 4096);
        else
            return false;
    }
    return true;
}

static bool release_piece(struct volume_piece piece)
{
    return !fallocate(piece.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, piece.from,
                      (off_t)piece.bytes);
}

void *volumes_map(const struct volumes *volumes, size_t from, size_t bytes)
{
    /* Right as it is for a range in the first volume. For any other it finds the addresses. */
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, first_volume, (off_t)from);
    if (start == MAP_FAILED)
        return NULL;
    if (from + bytes <= volumes->bytes_each ||
        for_each_piece(volumes, from, bytes, start, map_piece))
        return start;
    (void)munmap(start, bytes); /* the first failure is the one to report */
    return NULL;
}

bool volumes_reserve(const struct volumes *volumes, size_t from, size_t bytes)
{
    return for_each_piece(volumes, from, bytes, NULL, reserve_piece);
}

bool volumes_release(const struct volumes *volumes, size_t from, size_t bytes)
{
    return for_each_piece(volumes, from, bytes, NULL, release_piece);
}

size_t volumes_resident_bytes(void)
{
    struct stat status;
    return fstat(first_volume, &status) ? 0 : (size_t)status.st_blocks * 512;
}

/* A kernel that cannot find holes, such as gVisor's, fails these with EINVAL: all is data then. */
size_t volumes_data_run(size_t *from, size_t end)
{
    off_t data = lseek(first_volume, (off_t)*from, SEEK_DATA);
    if (data >= 0 || errno == ENXIO)
        *from = MIN((size_t)data, end);
    return MIN((size_t)lseek(first_volume, (off_t)*from, SEEK_HOLE), end) - *from;
}
