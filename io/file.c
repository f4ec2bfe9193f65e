/* Managing an open file: its size, view and pointers, and errors that all ranks must hear of. */
#include "io/file.h"

#include "io/descriptor.h"
#include "io/range_lock.h"
#include "src/base/threads.h"
#include "src/shm/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int class_of_errno(int number)
{
    switch (number) {
    case ENOENT:
        return MPI_ERR_NO_SUCH_FILE;
    case EEXIST:
        return MPI_ERR_FILE_EXISTS;
    case EACCES:
    case EPERM:
        return MPI_ERR_ACCESS;
    case EROFS:
        return MPI_ERR_READ_ONLY;
    case ENOSPC:
    case EFBIG:
        return MPI_ERR_NO_SPACE;
    case EDQUOT:
        return MPI_ERR_QUOTA;
    case EBUSY:
    case ETXTBSY:
        return MPI_ERR_FILE_IN_USE;
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR:
        return MPI_ERR_BAD_FILE;
    case ENOMEM:
        return MPI_ERR_NO_MEM;
    default:
        return MPI_ERR_IO;
    }
}

int system_failure(const char *action, const char *path)
{
    int number = errno;
    size_t length = strlen(path), shown = MIN(length, 300); /* leaves room for the cause */
    return fail(class_of_errno(number), "could not %s \"%s%s\": %s", action,
                shown < length ? "..." : "", path + length - shown, strerror(number));
}

int file_agree(struct file *file, int error)
{
    struct team *team = &file->comm->team;
    struct {
        int error;
        char sentence[MPI_MAX_ERROR_STRING];
    } news = {.error = error};
    if (error_latest(error))
        memcpy(news.sentence, error_latest(error)->sentence, sizeof news.sentence);

    int64_t first = error ? team->context.rank : INT64_MAX;
    TRY(team_allreduce(team, &first, 1, MPI_MIN));
    if (first == INT64_MAX)
        return MPI_SUCCESS;
    TRY(team_bcast(team, &news, sizeof news, (int)first));
    return error ? error : fail(news.error, "on rank %" PRId64 ", %s", first, news.sentence);
}

int file_check_same(struct file *file, int64_t value, const char *what)
{
    int64_t extremes[] = {value, ~value};
    TRY(team_allreduce(&file->comm->team, extremes, 2, MPI_MAX));
    if (extremes[0] != ~extremes[1])
        return fail(MPI_ERR_NOT_SAME,
                    "%s is %" PRId64 " on one rank and %" PRId64
                    " on another, but must be the same on all",
                    what, ~extremes[1], extremes[0]);
    return MPI_SUCCESS;
}

static bool is_settled(void *file)
{
    return ((const struct file *)file)->accesses == 0;
}

void file_settle(struct file *file)
{
    while (!is_settled(file))
        wait_until(WAIT_OTHER, is_settled, file);
}

static int find_size(const struct file *file, MPI_Offset *size)
{
    struct stat facts;
    if (fstat(file->descriptor, &facts) != 0)
        return system_failure("find the size of", file->path);
    *size = facts.st_size;
    return MPI_SUCCESS;
}

int file_size(const struct file *file, MPI_Offset *size)
{
    shared_offset lock;
    TRY(range_lock(file, 0, INT64_MAX, false, &lock));
    threads_unlock();
    int error = find_size(file, size);
    threads_lock();
    range_unlock(lock);
    return error;
}

/* For a file system without fallocate. Zeros written at an offset, as by posix_fallocate, could
 * land on what somebody else has just written. Appended ones cannot. */
static int append_zeros(struct file *file, MPI_Offset size)
{
    static char zeros[256 * 1024];
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file->descriptor);
    if (file->appender < 0 && (file->appender = descriptor_open(path, O_WRONLY | O_APPEND, 0)) < 0)
        return system_failure("reserve space for", file->path);
    for (;;) {
        MPI_Offset present = 0;
        TRY(find_size(file, &present));
        if (present >= size)
            return MPI_SUCCESS;
        if (write(file->appender, zeros, MIN(sizeof zeros, (size_t)(size - present))) < 0 &&
            errno != EINTR)
            return system_failure("reserve space for", file->path);
    }
}

/* An interrupted fallocate may start over, so under frequent signals only small steps get done. */
static int reserve(struct file *file, MPI_Offset size)
{
    for (MPI_Offset done = 0, step = size; done < size; step = MIN(step, size - done)) {
        if (fallocate(file->descriptor, 0, done, step) == 0)
            done += step;
        else if (errno == EINTR)
            step = step / 2 + 1;
        else if (errno == EOPNOTSUPP || errno == ENOSYS)
            return append_zeros(file, size);
        else
            return system_failure("reserve space for", file->path);
    }
    return MPI_SUCCESS;
}

static int cut_or_extend(const struct file *file, MPI_Offset size)
{
    while (ftruncate(file->descriptor, size) != 0)
        if (errno != EINTR)
            return system_failure("resize", file->path);
    return MPI_SUCCESS;
}

static int resize_here(struct file *file, MPI_Offset size, bool preallocate)
{
    shared_offset lock;
    TRY(range_lock(file, 0, INT64_MAX, true, &lock));
    threads_unlock();
    int error = preallocate ? reserve(file, size) : cut_or_extend(file, size);
    threads_lock();
    range_unlock(lock);
    return error;
}

int file_resize(struct file *file, MPI_Offset size, bool preallocate)
{
    TRY(file_check_same(file, size, "size"));
    file->changed = true;
    return file_agree(file,
                      file_is_led_here(file) ? resize_here(file, size, preallocate) : MPI_SUCCESS);
}

int file_flush(const struct file *file)
{
    if (file->kind == FILE_STREAM || file->amode & MPI_MODE_RDONLY)
        return MPI_SUCCESS;
    threads_unlock();
    int result;
    do
        result = fsync(file->descriptor);
    while (result != 0 && errno == EINTR);
    /* EINVAL: there is no disk behind this file. */
    int error = result == 0 || errno == EINVAL ? MPI_SUCCESS : system_failure("sync", file->path);
    threads_lock();
    return error;
}

int file_sync(struct file *file)
{
    TRY(team_barrier(&file->comm->team));
    return file_agree(file, file_is_led_here(file) ? file_flush(file) : MPI_SUCCESS);
}

int file_set_atomic(struct file *file, bool atomic)
{
    TRY(file_check_same(file, atomic, "flag"));
    file->atomic = atomic;
    return MPI_SUCCESS;
}

/* Collective. Nobody uses the shared pointer from before the call until after it. */
static int set_shared_pointer(struct file *file, MPI_Offset value, int error)
{
    TRY(file_agree(file, error));
    if (file_is_led_here(file)) {
        store_release(file_shared_pointer(file), value);
        store_release(&file_common(file)->turn, 0);
    }
    return team_barrier(&file->comm->team);
}

static int offset_of_shared_pointer(const struct file *file, MPI_Offset *offset)
{
    MPI_Count position;
    TRY(view_locate(&file->view, (MPI_Offset)load_acquire(file_shared_pointer(file)), 0,
                    &position));
    *offset = view_offset(&file->view, position);
    return MPI_SUCCESS;
}

int file_set_view(struct file *file, struct view *view)
{
    if (file->kind == FILE_STREAM)
        file_settle(file);
    TRY(file_check_same(file, view->etype_size, "the size of etype"));
    int error = MPI_SUCCESS;
    if (view->displacement == MPI_DISPLACEMENT_CURRENT)
        error = offset_of_shared_pointer(file, &view->displacement);
    TRY(set_shared_pointer(file, 0, error));
    view_clear(&file->view);
    file->view = *view;
    file->pointer = 0;
    return MPI_SUCCESS;
}

static int seek(const struct file *file, MPI_Offset *pointer, MPI_Offset offset, int whence)
{
    MPI_Offset from = whence == MPI_SEEK_CUR ? *pointer : 0, target;
    if (whence == MPI_SEEK_END) {
        TRY(file_size(file, &from));
        from = view_end(&file->view, from);
    }
    if (__builtin_add_overflow(from, offset, &target) || target < 0)
        return fail(MPI_ERR_ARG,
                    "offset is %" PRId64 ", counted from %" PRId64
                    ", but the new position must be from 0 to 2^63 - 1",
                    offset, from);
    *pointer = target;
    return MPI_SUCCESS;
}

int file_seek(struct file *file, MPI_Offset offset, int whence)
{
    return seek(file, &file->pointer, offset, whence);
}

int file_seek_shared(struct file *file, MPI_Offset offset, int whence)
{
    TRY(file_check_same(file, offset, "offset"));
    TRY(file_check_same(file, whence, "whence"));
    MPI_Offset pointer = (MPI_Offset)load_acquire(file_shared_pointer(file));
    int error = seek(file, &pointer, offset, whence);
    return set_shared_pointer(file, pointer, error);
}
