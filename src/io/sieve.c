/* One rank's reads and writes: the system calls, and when to sieve. access.h has the rules. */
#include "src/io/access.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A system call costs about as much as moving this many more bytes in one. */
#define CALL_COST_BYTES 4096

int read_stretch(const struct file *file, MPI_Offset offset, char *data, size_t bytes, size_t *got)
{
    for (*got = 0; *got < bytes;) {
        ssize_t step = pread(file->descriptor, data + *got, bytes - *got, offset + *got);
        if (step == 0)
            break;
        if (step < 0 && errno != EINTR)
            return system_failure("read", file->path);
        *got += MAX(step, 0);
    }
    return MPI_SUCCESS;
}

int write_stretch(const struct file *file, MPI_Offset offset, const char *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t step = pwrite(file->descriptor, data + done, bytes - done, offset + done);
        if (step == 0)
            errno = ENOSPC;
        if (step <= 0 && errno != EINTR)
            return system_failure("write to", file->path);
        done += MAX(step, 0);
    }
    return MPI_SUCCESS;
}

int read_to_change(struct file *file, MPI_Offset offset, size_t bytes)
{
    size_t got;
    TRY(read_stretch(file, offset, file_scratch(file), bytes, &got));
    memset(file->scratch + got, 0, bytes - got);
    return MPI_SUCCESS;
}

bool lock_stretch(const struct file *file, short kind, MPI_Offset offset, MPI_Offset bytes)
{
    struct flock range = {.l_type = kind, .l_whence = SEEK_SET, .l_start = offset, .l_len = bytes};
    while (fcntl(file->descriptor, F_SETLKW, &range) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

char *file_scratch(struct file *file)
{
    if (!file->scratch)
        file->scratch = reallocate(NULL, STRETCH_BYTES, 1);
    return file->scratch;
}

bool access_ascends(const struct access *access)
{
    const struct type *tile = access->file->view.tile;
    return tile->ascending && (tile->extent >= tile->true_extent ||
                               access->position / tile->size == (access->end - 1) / tile->size);
}

void access_copy(const struct access *access, MPI_Count from, MPI_Count to, char *stretch,
                 MPI_Offset offset)
{
    struct buffer tiles = view_buffer(&access->file->view, to, (uintptr_t)stretch - offset);
    if (access->writing)
        buffer_copy_part(&tiles, from, &access->memory, from - access->position, to - from);
    else
        buffer_copy_part(&access->memory, from - access->position, &tiles, from, to - from);
}

/* The next `length` bytes are in a row in the file. Reaching the file's end ends the access. */
static int move_run(struct access *access, MPI_Offset offset, size_t length)
{
    bool dense = access->memory.type->dense;
    for (size_t step, got; length > 0; length -= step, offset += step) {
        size_t done = access->reached - access->position;
        char *data = dense ? buffer_start(&access->memory) + done : file_scratch(access->file);
        got = step = dense ? length : MIN(length, STRETCH_BYTES);
        if (access->writing && !dense)
            buffer_pack(&access->memory, done, step, data);
        TRY(access->writing ? write_stretch(access->file, offset, data, step)
                            : read_stretch(access->file, offset, data, step, &got));
        if (!access->writing && !dense)
            buffer_unpack(&access->memory, done, got, data);
        access->reached += got;
        if (got < step) {
            access->end = access->reached;
            break;
        }
    }
    return MPI_SUCCESS;
}

/* Moves all that lies within one stretch from `offset`, the place of the next byte. */
static int sieve(struct access *access, MPI_Offset offset)
{
    struct file *file = access->file;
    MPI_Count from = access->reached;
    MPI_Count to = view_search(&file->view, offset + MIN(STRETCH_BYTES, INT64_MAX - offset), from,
                               from + MIN(STRETCH_BYTES, access->end - from));
    size_t bytes = view_offset(&file->view, to - 1) + 1 - offset, got;
    if (access->writing) {
        TRY(read_to_change(file, offset, bytes));
        access_copy(access, from, to, file->scratch, offset);
        TRY(write_stretch(file, offset, file->scratch, bytes));
    } else {
        TRY(read_stretch(file, offset, file_scratch(file), bytes, &got));
        if (got < bytes)
            access->end = to = view_search(&file->view, offset + got, from, to);
        access_copy(access, from, to, file->scratch, offset);
    }
    access->reached = to;
    return MPI_SUCCESS;
}

/* Looks at the next few dozen runs, and sieves if they are close together. */
static int move_all(struct access *access, bool may_sieve)
{
    const struct view *view = &access->file->view;
    struct buffer tiles = view_buffer(view, access->end, 0);
    while (access->reached < access->end) {
        struct walk walk;
        walk_start(&walk, &tiles, access->reached, access->end - access->reached);
        walk_refill(&walk);
        const struct run *runs = walk.runs, *last = &runs[walk.count - 1];
        MPI_Count span = last->offset + (MPI_Count)last->length - runs->offset;
        if (may_sieve && span < (walk.count - 1) * CALL_COST_BYTES) {
            TRY(sieve(access, view->displacement + runs->offset));
            continue;
        }
        for (; runs <= last && access->reached < access->end; runs++)
            TRY(move_run(access, view->displacement + runs->offset, runs->length));
    }
    return MPI_SUCCESS;
}

int access_alone(struct access *access)
{
    const struct file *file = access->file;
    if (access->position == access->end)
        return MPI_SUCCESS;
    bool ascends = access_ascends(access);
    if (!access->writing && !file->atomic)
        return move_all(access, ascends);

    /* To a lock, 0 bytes are the whole file. */
    MPI_Offset first = ascends ? view_offset(&file->view, access->position) : 0;
    MPI_Offset bytes = ascends ? view_offset(&file->view, access->end - 1) + 1 - first : 0;
    bool locked = lock_stretch(file, access->writing ? F_WRLCK : F_RDLCK, first, bytes);
    if (!locked && file->atomic)
        return system_failure("lock, as atomic mode needs to,", file->path);
    int error = move_all(access, ascends && locked && file->readable);
    lock_stretch(file, F_UNLCK, first, bytes);
    return error;
}
