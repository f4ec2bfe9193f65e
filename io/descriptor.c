/* The parked descriptors. descriptor.h says why there are any. */
#include "io/descriptor.h"

#include "src/base/support.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct parked {
    struct link link;
    int descriptor;
    int mode; /* O_RDONLY, O_WRONLY or O_RDWR, perhaps with O_APPEND */
    dev_t device;
    ino_t inode;
};

static struct link parking = EMPTY_LIST(parking);
static pthread_mutex_t parking_lock = PTHREAD_MUTEX_INITIALIZER;

/* Unlike F_GETLK, this sees the process's own locks. Another's read lock can hide one of those, so
 * any lock counts. gVisor refuses the question. */
static bool may_be_locked(int descriptor)
{
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(descriptor, F_OFD_GETLK, &whole) != 0 || whole.l_type != F_UNLCK;
}

static bool is_parked(int descriptor)
{
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it loses track of list_remove
    LIST_EACH (link, &parking)
        if (CONTAINER_OF(link, struct parked, link)->descriptor == descriptor)
            return true;
    return false;
}

/* A process has locks only on files that it has open. Needs the parking's lock. */
static bool closing_may_unlock(const struct parked *file)
{
    if (!may_be_locked(file->descriptor))
        return false;
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return true;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(folder));) {
        int other = (int)strtol(entry->d_name, NULL, 10);
        struct stat facts;
        found = other != file->descriptor && fstat(other, &facts) == 0 &&
                facts.st_dev == file->device && facts.st_ino == file->inode && !is_parked(other);
    }
    closedir(folder);
    return found;
}

static int unpark(struct parked *parked)
{
    int descriptor = parked->descriptor;
    list_remove(&parked->link);
    free(parked);
    return descriptor;
}

/* -1 if none fits, or if open(2) would now refuse. */
static int take_parked(const char *path, int mode)
{
    int descriptor = -1;
    int needs = (mode & O_WRONLY ? 0 : R_OK) | (mode == O_RDONLY ? 0 : W_OK);
    struct stat facts;
    pthread_mutex_lock(&parking_lock);
    if (!list_is_empty(&parking) && stat(path, &facts) == 0 &&
        faccessat(AT_FDCWD, path, needs, AT_EACCESS) == 0) {
        LIST_EACH (link, &parking) {
            struct parked *parked = CONTAINER_OF(link, struct parked, link);
            if (descriptor < 0 && parked->mode == mode && parked->device == facts.st_dev &&
                parked->inode == facts.st_ino)
                descriptor = unpark(parked);
        }
    }
    pthread_mutex_unlock(&parking_lock);
    return descriptor;
}

void descriptors_sweep(void)
{
    pthread_mutex_lock(&parking_lock);
    LIST_EACH (link, &parking) {
        struct parked *parked = CONTAINER_OF(link, struct parked, link);
        if (!closing_may_unlock(parked))
            (void)close(unpark(parked)); /* its MPI_File_close is long over */
    }
    pthread_mutex_unlock(&parking_lock);
}

int descriptor_open(const char *path, int flags, mode_t permissions)
{
    descriptors_sweep();
    int descriptor = flags & O_EXCL ? -1 : take_parked(path, flags & (O_ACCMODE | O_APPEND));
    while (descriptor < 0) {
        descriptor = open(path, flags | O_CLOEXEC | O_NOCTTY, permissions);
        if (descriptor < 0 && errno != EINTR)
            break;
    }
    return descriptor;
}

static bool park_if_needed(int descriptor)
{
    /* The other end of a pipe must see it closed, whatever the locks. */
    struct stat facts;
    int flags = fcntl(descriptor, F_GETFL);
    if (flags < 0 || fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode))
        return false;

    struct parked file = {.descriptor = descriptor,
                          .mode = flags & (O_ACCMODE | O_APPEND),
                          .device = facts.st_dev,
                          .inode = facts.st_ino};
    pthread_mutex_lock(&parking_lock);
    bool is_needed = closing_may_unlock(&file);
    if (is_needed) {
        struct parked *parked = duplicate(&file, 1, sizeof file);
        list_append(&parking, &parked->link);
    }
    pthread_mutex_unlock(&parking_lock);
    return is_needed;
}

int descriptor_close(int descriptor)
{
    descriptors_sweep();
    return park_if_needed(descriptor) || close(descriptor) == 0 || errno == EINTR ? 0 : -1;
}
