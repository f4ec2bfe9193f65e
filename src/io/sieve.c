/* One rank's reads and writes: the system calls, and when to sieve. access.h has the rules. */
#include "src/io/access.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define PAGE 4096
#define TO_THE_END 0 /* as the length of a lock */

/* Shorter runs cost the kernel more to scatter than they cost us to copy once more. */
#define SCATTER_FROM_BYTES 2048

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
    char *stretch = file_scratch(file, offset);
    TRY(read_stretch(file, offset, stretch, bytes, &got));
    memset(stretch + got, 0, bytes - got);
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

/* A byte has the same place in its page here as in the kernel's cache. Some processors copy
 * several times more slowly when the two are a few bytes apart, as they are with malloc. */
char *file_scratch(struct file *file, MPI_Offset offset)
{
    if (!file->scratch)
        file->scratch = reallocate(NULL, STRETCH_BYTES + PAGE, 1);
    return file->scratch + (offset - (uintptr_t)file->scratch) % PAGE;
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

/* Where `length` bytes from a position on are in the user's memory, if in a row there; or null. */
static char *in_memory(const struct access *access, MPI_Count position, size_t length)
{
    struct walk walk;
    walk_start(&walk, &access->memory, position - access->position, length);
    walk_refill(&walk);
    return walk.count == 1 ? (char *)((uintptr_t)access->memory.base + walk.runs[0].offset) : NULL;
}

/* The next `length` bytes are in a row in the file. Reaching the file's end ends the access. */
static int move_run(struct access *access, MPI_Offset offset, size_t length)
{
    char *direct = in_memory(access, access->reached, length);
    for (size_t step, got; length > 0; length -= step, offset += step) {
        size_t done = access->reached - access->position;
        char *data = direct ? direct : file_scratch(access->file, offset);
        got = step = direct ? length : MIN(length, STRETCH_BYTES);
        if (access->writing && !direct)
            buffer_pack(&access->memory, done, step, data);
        TRY(access->writing ? write_stretch(access->file, offset, data, step)
                            : read_stretch(access->file, offset, data, step, &got));
        if (!access->writing && !direct)
            buffer_unpack(&access->memory, done, got, data);
        access->reached += got;
        if (got < step) {
            access->end = access->reached;
            break;
        }
    }
    return MPI_SUCCESS;
}

static int move_runs(struct access *access, const struct walk *walk)
{
    MPI_Offset displacement = access->file->view.displacement;
    for (int i = 0; i < walk->count && access->reached < access->end; i++)
        TRY(move_run(access, displacement + walk->runs[i].offset, walk->runs[i].length));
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
    char *stretch = file_scratch(file, offset);
    if (access->writing) {
        TRY(read_to_change(file, offset, bytes));
        access_copy(access, from, to, stretch, offset);
        TRY(write_stretch(file, offset, stretch, bytes));
    } else {
        TRY(read_stretch(file, offset, stretch, bytes, &got));
        if (got < bytes)
            access->end = to = view_search(&file->view, offset + got, from, to);
        access_copy(access, from, to, stretch, offset);
    }
    access->reached = to;
    return MPI_SUCCESS;
}

/* Reads a walk's runs straight into the user's memory, and the gaps between them into the scratch
 * memory, in one call. False leaves them to the sieve, which also handles errors and the file's
 * end. */
static bool scatter(struct access *access, const struct walk *walk, MPI_Offset first,
                    MPI_Count span)
{
    MPI_Count position = access->reached;
    if ((MPI_Count)walk->from - position < (MPI_Count)walk->count * SCATTER_FROM_BYTES)
        return false;
    struct iovec pieces[2 * LENGTH(walk->runs)], *piece = pieces;
    MPI_Count last_end = walk->runs[0].offset;
    for (const struct run *run = walk->runs; run < walk->runs + walk->count; run++) {
        size_t gap = run->offset - last_end;
        char *direct = in_memory(access, position, run->length);
        if (!direct || gap > (size_t)STRETCH_BYTES)
            return false;
        *piece++ = (struct iovec){
            file_scratch(access->file, first + last_end - walk->runs[0].offset), gap};
        *piece++ = (struct iovec){direct, run->length};
        position += (MPI_Count)run->length;
        last_end = run->offset + (MPI_Count)run->length;
    }
    if (preadv(access->file->descriptor, pieces, (int)(piece - pieces), first) != span)
        return false;
    access->reached = position;
    return true;
}

/* Looks at the next few dozen runs, and sieves if they are close together. */
static int move_some(struct access *access, bool ascends)
{
    const struct file *file = access->file;
    struct buffer tiles = view_buffer(&file->view, access->end, 0);
    struct walk walk;
    walk_start(&walk, &tiles, access->reached, access->end - access->reached);
    walk_refill(&walk);
    const struct run *last = &walk.runs[walk.count - 1];
    MPI_Offset first = file->view.displacement + walk.runs[0].offset;
    MPI_Count span = last->offset + (MPI_Count)last->length - walk.runs[0].offset;
    bool sieves = ascends && file->readable && span < (walk.count - 1) * CALL_COST_BYTES;
    if (sieves && !access->writing && scatter(access, &walk, first, span))
        return MPI_SUCCESS;
    if (!access->writing || file->atomic)
        return sieves ? sieve(access, first) : move_runs(access, &walk);

    /* A shared lock is enough to keep out those who sieve, but needs a readable descriptor. */
    MPI_Offset start = ascends ? first : 0;
    MPI_Offset bytes = !ascends ? TO_THE_END
                       : sieves ? MIN(STRETCH_BYTES, INT64_MAX - first)
                                : span;
    bool locked = lock_stretch(file, sieves || !file->readable ? F_WRLCK : F_RDLCK, start, bytes);
    int error = sieves && locked ? sieve(access, first) : move_runs(access, &walk);
    lock_stretch(file, F_UNLCK, start, bytes);
    return error;
}

static int move_all(struct access *access, bool ascends)
{
    while (access->reached < access->end)
        TRY(move_some(access, ascends));
    return MPI_SUCCESS;
}

int access_alone(struct access *access)
{
    const struct file *file = access->file;
    if (access->position == access->end)
        return MPI_SUCCESS;
    bool ascends = access_ascends(access);
    if (!file->atomic)
        return move_all(access, ascends);

    MPI_Offset first = ascends ? view_offset(&file->view, access->position) : 0;
    MPI_Offset bytes = ascends ? view_offset(&file->view, access->end - 1) + 1 - first : TO_THE_END;
    if (!lock_stretch(file, access->writing ? F_WRLCK : F_RDLCK, first, bytes))
        return system_failure("lock, as atomic mode needs to,", file->path);
    int error = move_all(access, ascends);
    lock_stretch(file, F_UNLCK, first, bytes);
    return error;
}
