/* Opening, closing and managing files: all but reading and writing. */
#include "src/io/file.h"

#include "src/base/errhandler.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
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

/* Collective, and a barrier. */
static int check_same(struct file *file, int64_t value, const char *what)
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

static bool leads(const struct file *file)
{
    return file->comm->context.rank == 0;
}

static void destroy_file(struct object *object)
{
    struct file *file = (struct file *)object;
    if (file->descriptor >= 0)
        close(file->descriptor);
    view_clear(&file->view);
    comm_release(file->comm);
    object_release(&file->hints->object);
    free(file->path);
    free(file->doomed_path);
    free(file->scratch);
}

static int read_permissions(const char *hint, mode_t *permissions)
{
    char *end;
    unsigned long value = strtoul(hint, &end, 8);
    if (end == hint || *end || value > 07777)
        return fail(MPI_ERR_INFO_VALUE, "file_perm is \"%s\", but must be octal, such as 0644",
                    hint);
    *permissions = value;
    return MPI_SUCCESS;
}

/* Rank 0 goes first, and it alone may create the file. */
static int open_descriptor(struct file *file, struct stat *facts)
{
    int flags = O_CLOEXEC;
    mode_t permissions = 0666;
    if (leads(file) && file->amode & MPI_MODE_CREATE) {
        flags |= O_CREAT | (file->amode & MPI_MODE_EXCL ? O_EXCL : 0);
        if (info_get(file->hints, "file_perm"))
            TRY(read_permissions(info_get(file->hints, "file_perm"), &permissions));
    }
    file->descriptor =
        open(file->path, flags | (file->amode & MPI_MODE_RDONLY ? O_RDONLY : O_RDWR), permissions);
    file->readable = file->descriptor >= 0;
    if (!file->readable && errno == EACCES && file->amode & MPI_MODE_WRONLY)
        file->descriptor = open(file->path, flags | O_WRONLY, permissions);
    if (file->descriptor < 0 || fstat(file->descriptor, facts) != 0)
        return system_failure("open", file->path);
    if (S_ISDIR(facts->st_mode)) {
        errno = EISDIR;
        return system_failure("open", file->path);
    }
    if (leads(file) && file->amode & MPI_MODE_DELETE_ON_CLOSE) {
        /* The program may change its folder before it closes the file. */
        char *folder = file->path[0] == '/' ? strdup("") : getcwd(NULL, 0);
        if (!folder)
            return system_failure("find the folder of", file->path);
        file->doomed_path = format_string("%s/%s", folder, file->path);
        free(folder);
    }
    return MPI_SUCCESS;
}

static int open_same_file(struct file *file, const struct stat *expected)
{
    struct stat facts = {0};
    int error = open_descriptor(file, &facts);
    if (error == MPI_ERR_NO_SUCH_FILE ||
        (!error && (facts.st_dev != expected->st_dev || facts.st_ino != expected->st_ino)))
        return fail(MPI_ERR_NOT_SAME,
                    "filename is \"%s\", which is not the file that rank 0 named; for a file of "
                    "each rank's own, open it with MPI_COMM_SELF",
                    file->path);
    return error;
}

static void free_shared_memory(struct file *file)
{
    if (leads(file) && file->shared_pointer)
        shared_free(file->shared_pointer, sizeof(atomic64));
    if (leads(file) && file->windows)
        shared_free(file->windows, file->windows_size);
}

static int open_everywhere(struct file *file)
{
    struct {
        struct stat facts;
        shared_offset pointer;
    } opened = {0};
    TRY(check_same(file, file->amode, "amode"));
    TRY(file_agree(file, leads(file) ? open_descriptor(file, &opened.facts) : MPI_SUCCESS));
    if (leads(file))
        opened.pointer = shared_allocate_or_die(sizeof(atomic64));
    TRY(team_bcast(&file->comm->team, &opened, sizeof opened, 0));
    file->shared_pointer = opened.pointer;
    file->pointer = file->amode & MPI_MODE_APPEND ? opened.facts.st_size : 0;
    if (leads(file))
        store_release(file_shared_pointer(file), file->pointer);
    return file_agree(file, leads(file) ? MPI_SUCCESS : open_same_file(file, &opened.facts));
}

int file_open(struct comm *comm, const char *path, int amode, const struct info *hints,
              struct file **result)
{
    static struct pool pool = {
        .kind = KIND_FILE, .size = sizeof(struct file), .destroy = destroy_file};
    struct comm *copy;
    TRY(comm_dup_internal(comm, &copy));
    struct file *file = object_new_internal(&pool);
    file->comm = copy;
    file->path = format_string("%s", path);
    file->descriptor = -1;
    file->amode = amode;
    file->hints = info_new();
    info_set(file->hints, "mpi_memory_alloc_kinds", "mpi,system");
    if (strlen(path) < MPI_MAX_INFO_VAL)
        info_set(file->hints, "filename", path);
    if (amode & MPI_MODE_CREATE && info_get(hints, "file_perm"))
        info_set(file->hints, "file_perm", info_get(hints, "file_perm"));
    object_set_name(&file->object, path);
    errhandler_set(&file->object, no_file.errhandler);
    struct type *byte = predefined_type(MPI_BYTE);
    view_init(&file->view, 0, byte, byte, datarep_find("native"), true);

    int error = open_everywhere(file);
    if (error) {
        free_shared_memory(file);
        object_release(&file->object);
        return error;
    }
    *result = file;
    return MPI_SUCCESS;
}

int file_close(struct file *file)
{
    int error = close(file->descriptor) == 0 ? MPI_SUCCESS : system_failure("close", file->path);
    file->descriptor = -1;
    error = file_agree(file, error);
    free_shared_memory(file);
    if (file->amode & MPI_MODE_DELETE_ON_CLOSE) {
        int deleted = leads(file) ? file_delete(file->doomed_path) : MPI_SUCCESS;
        error = file_agree(file, error ? error : deleted);
    }
    return error;
}

int file_delete(const char *path)
{
    return unlink(path) == 0 ? MPI_SUCCESS : system_failure("delete", path);
}

int file_size(const struct file *file, MPI_Offset *size)
{
    struct stat facts;
    if (fstat(file->descriptor, &facts) != 0)
        return system_failure("find the size of", file->path);
    *size = facts.st_size;
    return MPI_SUCCESS;
}

int file_resize(struct file *file, MPI_Offset size, bool preallocate)
{
    TRY(check_same(file, size, "size"));
    int error = MPI_SUCCESS;
    if (leads(file) && !preallocate && ftruncate(file->descriptor, size) != 0)
        error = system_failure("resize", file->path);
    if (leads(file) && preallocate && size > 0) {
        errno = posix_fallocate(file->descriptor, 0, size);
        error = errno ? system_failure("reserve space for", file->path) : MPI_SUCCESS;
    }
    return file_agree(file, error);
}

int file_sync(struct file *file)
{
    /* One fsync serves all ranks, once they have written. EINVAL: this is no file on a disk. */
    TRY(team_barrier(&file->comm->team));
    bool failed = leads(file) && !(file->amode & MPI_MODE_RDONLY) && fsync(file->descriptor) != 0 &&
                  errno != EINVAL;
    return file_agree(file, failed ? system_failure("sync", file->path) : MPI_SUCCESS);
}

int file_set_atomic(struct file *file, bool atomic)
{
    TRY(check_same(file, atomic, "flag"));
    file->atomic = atomic;
    return MPI_SUCCESS;
}

/* Collective. Nobody uses the shared pointer from before the call until after it. */
static int set_shared_pointer(struct file *file, MPI_Offset value, int error)
{
    TRY(file_agree(file, error));
    if (leads(file))
        store_release(file_shared_pointer(file), value);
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
    TRY(check_same(file, view->etype_size, "the size of etype"));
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
    TRY(check_same(file, offset, "offset"));
    TRY(check_same(file, whence, "whence"));
    MPI_Offset pointer = (MPI_Offset)load_acquire(file_shared_pointer(file));
    int error = seek(file, &pointer, offset, whence);
    return set_shared_pointer(file, pointer, error);
}
