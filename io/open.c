/* Opening and closing a file on all its ranks. */
#include "io/access.h"
#include "io/descriptor.h"
#include "io/stream.h"
#include "src/base/errhandler.h"
#include "src/base/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYNC_HINT "chalk_sync_on_close"
#define NOT_STANDARD (-1)

/* What rank 0 tells the others of the file that it has opened. */
struct opened {
    struct file_identity identity;
    MPI_Offset size;
    int kind;
    int standard; /* 0, 1 or 2 if the file is that descriptor's too */
    int pid, descriptor;
    shared_offset common;
};

static struct file_identity identity_of(const struct stat *facts)
{
    return (struct file_identity){facts->st_dev, facts->st_ino};
}

static bool names(const char *path, struct file_identity identity)
{
    struct stat facts;
    return stat(path, &facts) == 0 && is_same_file(identity_of(&facts), identity);
}

static bool is_standard(int standard, const struct stat *facts)
{
    struct stat its;
    return fstat(standard, &its) == 0 && is_same_file(identity_of(&its), identity_of(facts));
}

static int which_standard(const struct file *file, const struct stat *facts)
{
    if (file->amode & MPI_MODE_RDONLY)
        return is_standard(STDIN_FILENO, facts) ? STDIN_FILENO : NOT_STANDARD;
    return is_standard(STDOUT_FILENO, facts)   ? STDOUT_FILENO
           : is_standard(STDERR_FILENO, facts) ? STDERR_FILENO
                                               : NOT_STANDARD;
}

static int direction_of(const struct file *file)
{
    return file->amode & MPI_MODE_RDONLY   ? O_RDONLY
           : file->amode & MPI_MODE_WRONLY ? O_WRONLY
                                           : O_RDWR;
}

/* A mapping needs the right to read. To a FIFO, a reader would be one too many. */
static int open_regular(const struct file *file, const char *path, int flags, mode_t permissions)
{
    if (direction_of(file) != O_WRONLY)
        return descriptor_open(path, flags | direction_of(file), permissions);
    int descriptor = descriptor_open(path, flags | O_RDWR, permissions);
    if (descriptor < 0 && errno == EACCES)
        descriptor = descriptor_open(path, flags | O_WRONLY, permissions);
    return descriptor;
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

/* The program may change its folder before it closes the file. */
static int doom(struct file *file)
{
    char *folder = file->path[0] == '/' ? format_string("/") : getcwd(NULL, 0);
    if (!folder)
        return system_failure("find the folder of", file->path);
    file->doomed_path = format_string("%s/%s", folder, file->path);
    free(folder);
    return MPI_SUCCESS;
}

/* Rank 0 goes first, and it alone may create the file. It runs without the library's lock. */
static int open_first(struct file *file, struct opened *opened)
{
    int flags = 0;
    mode_t permissions = 0666;
    if (file->amode & MPI_MODE_CREATE) {
        flags = O_CREAT | (file->amode & MPI_MODE_EXCL ? O_EXCL : 0);
        if (info_get(file->hints, "file_perm"))
            TRY(read_permissions(info_get(file->hints, "file_perm"), &permissions));
    }
    struct stat facts;
    bool exists = stat(file->path, &facts) == 0;
    bool may_block = exists && (S_ISFIFO(facts.st_mode) || S_ISCHR(facts.st_mode));
    opened->standard = exists ? which_standard(file, &facts) : NOT_STANDARD;

    /* Without mpiexec, stdout may be a file. Opened anew, it would be overwritten from its start.
     */
    bool joins_output = opened->standard >= STDOUT_FILENO && S_ISREG(facts.st_mode) &&
                        file->amode & MPI_MODE_SEQUENTIAL && file->comm->context.size == 1;
    if (joins_output)
        file->descriptor = fcntl(opened->standard, F_DUPFD_CLOEXEC, 0);
    else if (may_block && S_ISFIFO(facts.st_mode) && opened->standard == NOT_STANDARD)
        file->descriptor = stream_open_fifo(file->path, flags | direction_of(file));
    else if (may_block)
        file->descriptor = descriptor_open(file->path, flags | direction_of(file) | O_NONBLOCK, 0);
    else
        file->descriptor = open_regular(file, file->path, flags, permissions);
    if (file->descriptor < 0 || fstat(file->descriptor, &facts) != 0)
        return system_failure("open", file->path);
    if (S_ISDIR(facts.st_mode)) {
        errno = EISDIR;
        return system_failure("open", file->path);
    }

    bool is_stream = joins_output || S_ISFIFO(facts.st_mode) || isatty(file->descriptor) ||
                     (may_block && lseek(file->descriptor, 0, SEEK_CUR) < 0);
    opened->kind = is_stream ? FILE_STREAM : S_ISREG(facts.st_mode) ? FILE_REGULAR : FILE_DEVICE;
    if (may_block && fcntl(file->descriptor, F_SETFL, is_stream ? O_NONBLOCK : 0) != 0)
        return system_failure("open", file->path);
    opened->identity = identity_of(&facts);
    opened->size = is_stream ? 0 : facts.st_size;
    opened->pid = getpid();
    opened->descriptor = file->descriptor;
    return file->amode & MPI_MODE_DELETE_ON_CLOSE ? doom(file) : MPI_SUCCESS;
}

static int refuse_other_file(const struct file *file)
{
    return fail(MPI_ERR_NOT_SAME,
                "filename is \"%s\", which is not the file that rank 0 named; for a file of each "
                "rank's own, open it with MPI_COMM_SELF",
                file->path);
}

/* Each rank has a stdin and a stdout of its own. Only if all use rank 0's do they have an order. */
static int open_after_first(struct file *file, const struct opened *first)
{
    struct stat facts;
    if (stat(file->path, &facts) != 0)
        return errno == ENOENT ? refuse_other_file(file) : system_failure("open", file->path);
    char borrowed[64];
    const char *path = file->path;
    if (!is_same_file(identity_of(&facts), first->identity)) {
        if (first->standard == NOT_STANDARD || !is_standard(first->standard, &facts))
            return refuse_other_file(file);
        snprintf(borrowed, sizeof borrowed, "/proc/%d/fd/%d", first->pid, first->descriptor);
        if (!names(borrowed, first->identity))
            return fail(MPI_ERR_ACCESS,
                        "\"%s\" stands for rank 0's, but this rank cannot reach that as %s",
                        file->path, borrowed);
        path = borrowed;
    }
    /* A FIFO's other end has come for rank 0, and may have left again. */
    int flags = direction_of(file) | (first->kind == FILE_STREAM ? O_NONBLOCK : 0);
    file->descriptor = first->kind == FILE_REGULAR ? open_regular(file, path, 0, 0)
                                                   : descriptor_open(path, flags, 0);
    if (file->descriptor < 0 || fstat(file->descriptor, &facts) != 0)
        return system_failure("open", file->path);
    return is_same_file(identity_of(&facts), first->identity) ? MPI_SUCCESS
                                                              : refuse_other_file(file);
}

static int open_here(struct file *file, struct opened *opened)
{
    threads_unlock();
    int error = file_is_led_here(file) ? open_first(file, opened) : open_after_first(file, opened);
    file->mappable = !error && opened->kind == FILE_REGULAR &&
                     mapping_suits(file->descriptor, file->amode & MPI_MODE_UNIQUE_OPEN);
    threads_lock();
    return error;
}

static int make_common(struct file *file, struct opened *opened)
{
    file->common = opened->common = shared_allocate(sizeof(struct file_common));
    if (!file->common)
        return fail(MPI_ERR_NO_MEM, "could not open \"%s\": %s", file->path, shared_shortage());
    store_release(file_shared_pointer(file), file->amode & MPI_MODE_APPEND ? opened->size : 0);
    return MPI_SUCCESS;
}

static int open_everywhere(struct file *file)
{
    struct opened opened;
    memset(&opened, 0, sizeof opened);
    bool leads = file_is_led_here(file);
    TRY(file_check_same(file, file->amode, "amode"));
    int error = leads ? open_here(file, &opened) : MPI_SUCCESS;
    TRY(file_agree(file, leads && !error ? make_common(file, &opened) : error));
    TRY(team_bcast(&file->comm->team, &opened, sizeof opened, 0));
    file->identity = opened.identity;
    file->kind = opened.kind;
    file->common = opened.common;
    file->pointer = file->amode & MPI_MODE_APPEND ? opened.size : 0;
    return file_agree(file, leads ? MPI_SUCCESS : open_here(file, &opened));
}

static int close_descriptor(const struct file *file, int descriptor)
{
    bool closed = descriptor < 0 || descriptor_close(descriptor) == 0;
    return closed ? MPI_SUCCESS : system_failure("close", file->path);
}

static int close_here(struct file *file)
{
    threads_unlock();
    workspaces_free(file->workspaces);
    int first = close_descriptor(file, file->descriptor);
    int second = close_descriptor(file, file->appender);
    threads_lock();
    return first ? first : second;
}

static void free_shared_memory(struct file *file)
{
    if (file_is_led_here(file) && file->common)
        shared_free(file->common, sizeof(struct file_common));
    if (file_is_led_here(file) && file->windows)
        shared_free(file->windows, file->windows_size);
}

static void destroy_file(struct object *object)
{
    struct file *file = (struct file *)object;
    view_clear(&file->view);
    comm_release(file->comm);
    object_release(&file->hints->object);
    free(file->path);
    free(file->doomed_path);
}

void file_take_hints(struct file *file, const struct info *hints)
{
    const char *sync = info_get(hints, SYNC_HINT);
    if (sync && (strcmp(sync, "true") == 0 || strcmp(sync, "false") == 0))
        info_set(file->hints, SYNC_HINT, sync);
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
    file->descriptor = file->appender = -1;
    file->amode = amode;
    file->hints = info_new();
    info_set(file->hints, "mpi_memory_alloc_kinds", "mpi,system");
    info_set(file->hints, SYNC_HINT, "true");
    if (strlen(path) < MPI_MAX_INFO_VAL)
        info_set(file->hints, "filename", path);
    if (amode & MPI_MODE_CREATE && info_get(hints, "file_perm"))
        info_set(file->hints, "file_perm", info_get(hints, "file_perm"));
    file_take_hints(file, hints);
    object_set_name(&file->object, path);
    errhandler_set(&file->object, no_file.errhandler);
    struct type *byte = predefined_type(MPI_BYTE);
    view_init(&file->view, 0, byte, byte, datarep_find("native"), true);

    int error = open_everywhere(file);
    if (error) {
        (void)close_here(file); /* nothing was written */
        free_shared_memory(file);
        object_release(&file->object);
        return error;
    }
    *result = file;
    return MPI_SUCCESS;
}

/* Collective, and a barrier. */
static int sync_if_changed(struct file *file)
{
    int64_t wanted = file->changed && info_is_true(file->hints, SYNC_HINT) &&
                     !(file->amode & MPI_MODE_DELETE_ON_CLOSE);
    TRY(team_allreduce(&file->comm->team, &wanted, 1, MPI_MAX));
    return wanted && file_is_led_here(file) ? file_flush(file) : MPI_SUCCESS;
}

static int delete_if_same(const struct file *file)
{
    if (!names(file->doomed_path, file->identity))
        return fail(
            MPI_ERR_NO_SUCH_FILE,
            "\"%s\" cannot be deleted on close: it was renamed or deleted while it was open",
            file->path);
    return file_delete(file->doomed_path);
}

int file_close(struct file *file)
{
    file->closing = true;
    file_settle(file);
    if (file->windows && !file_is_led_here(file))
        shared_unmap(file->windows, file->windows_size);
    int synced = sync_if_changed(file), closed = close_here(file);
    int error = file_agree(file, synced ? synced : closed);
    free_shared_memory(file);
    if (file->amode & MPI_MODE_DELETE_ON_CLOSE) {
        int deleted = file_is_led_here(file) ? delete_if_same(file) : MPI_SUCCESS;
        error = file_agree(file, error ? error : deleted);
    }
    return error;
}

int file_delete(const char *path)
{
    threads_unlock();
    descriptors_sweep();
    int error = unlink(path) == 0 ? MPI_SUCCESS : system_failure("delete", path);
    threads_lock();
    return error;
}
