/* One rank's reads and writes: a system call for each run, a sieve, or a mapping. */
#include "io/access.h"
#include "io/range_lock.h"
#include "src/base/threads.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

/* Fewer runs are written sooner by a system call each than through a mapping. */
#define FEWEST_MAPPED_RUNS 16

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

/* A byte has the same place in its page here as in the kernel's cache. Some processors copy
 * several times more slowly when the two are a few bytes apart, as they are with malloc. */
static char *scratch_for(const struct file_access *access, MPI_Offset offset)
{
    struct workspace *workspace = access->workspace;
    if (!workspace->scratch)
        workspace->scratch = reallocate(NULL, STRETCH_BYTES + PAGE_BYTES, 1);
    return workspace->scratch + (offset - (uintptr_t)workspace->scratch) % PAGE_BYTES;
}

bool access_ascends(const struct file_access *access)
{
    const struct type *tile = access->view.tile;
    return tile->ascending && (tile->extent >= tile->true_extent ||
                               access->position / tile->size == (access->end - 1) / tile->size);
}

void access_copy(const struct file_access *access, MPI_Count from, MPI_Count to, char *stretch,
                 MPI_Offset offset)
{
    struct buffer tiles = view_buffer(&access->view, to, (uintptr_t)stretch - offset);
    if (access->writing)
        buffer_copy_part(&tiles, from, &access->memory, from - access->position, to - from);
    else
        buffer_copy_part(&access->memory, from - access->position, &tiles, from, to - from);
}

/* Where `length` bytes from a position on are in the user's memory, if in a row there; or null. */
static char *in_memory(const struct file_access *access, MPI_Count position, size_t length)
{
    struct walk walk;
    walk_start(&walk, &access->memory, position - access->position, length);
    walk_refill(&walk);
    return walk.count == 1 ? (char *)((uintptr_t)access->memory.base + walk.runs[0].offset) : NULL;
}

/* The next `length` bytes are in a row in the file. Reaching the file's end ends the access. */
static int move_run(struct file_access *access, MPI_Offset offset, size_t length)
{
    char *direct = in_memory(access, access->reached, length);
    for (size_t step, got; length > 0; length -= step, offset += step) {
        size_t done = access->reached - access->position;
        char *data = direct ? direct : scratch_for(access, offset);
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

static int move_runs(struct file_access *access, const struct walk *walk)
{
    MPI_Offset displacement = access->view.displacement;
    for (int i = 0; i < walk->count && access->reached < access->end; i++)
        TRY(move_run(access, displacement + walk->runs[i].offset, walk->runs[i].length));
    return MPI_SUCCESS;
}

/* The position after all that lies in the `bytes` bytes from `offset`, the next byte's place. */
static MPI_Count end_of_stretch(const struct file_access *access, MPI_Offset offset,
                                MPI_Count bytes)
{
    return view_search(&access->view, offset + MIN(bytes, INT64_MAX - offset), access->reached,
                       access->reached + MIN(bytes, access->end - access->reached));
}

/* Reads one stretch from `offset`, and picks the runs out of it. */
static int sieve(struct file_access *access, MPI_Offset offset)
{
    MPI_Count from = access->reached, to = end_of_stretch(access, offset, STRETCH_BYTES);
    size_t bytes = view_offset(&access->view, to - 1) + 1 - offset, got;
    char *stretch = scratch_for(access, offset);
    TRY(read_stretch(access->file, offset, stretch, bytes, &got));
    if (got < bytes)
        access->end = to = view_search(&access->view, offset + got, from, to);
    access_copy(access, from, to, stretch, offset);
    access->reached = to;
    return MPI_SUCCESS;
}

/* Reads a walk's runs straight into the user's memory, and the gaps between them into the scratch
 * memory, in one call. False leaves them to the sieve, which also handles errors and the file's
 * end. */
static bool scatter(struct file_access *access, const struct walk *walk, MPI_Offset first,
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
        *piece++ =
            (struct iovec){scratch_for(access, first + last_end - walk->runs[0].offset), gap};
        *piece++ = (struct iovec){direct, run->length};
        position += (MPI_Count)run->length;
        last_end = run->offset + (MPI_Count)run->length;
    }
    if (preadv(access->file->descriptor, pieces, (int)(piece - pieces), first) != span)
        return false;
    access->reached = position;
    return true;
}

/* Whether the access is long, and all of it as full as its first runs, which have no wide gap. */
static bool is_even(const struct file_access *access, const struct walk *sample,
                    MPI_Count sample_span, MPI_Count span)
{
    for (const struct run *run = sample->runs + 1; run < sample->runs + sample->count; run++)
        if (run->offset - run[-1].offset > CALL_COST_BYTES)
            return false;
    double promised = (double)(sample->from - access->reached) / (double)sample_span * (double)span;
    double bytes = (double)(access->end - access->reached);
    return span >= STRETCH_BYTES && bytes > promised / 2 && bytes < promised * 2;
}

/* Stores neither lengthen a file nor surely set its time. Writing the last byte first does both,
 * and unlike ftruncate it cannot cut off what somebody else has appended. */
static int begin_mapping(struct file_access *access, const struct walk *sample, MPI_Offset first,
                         MPI_Count sample_span)
{
    MPI_Offset last = view_offset(&access->view, access->end - 1);
    bool even = is_even(access, sample, sample_span, last + 1 - first);
    access->mapping = even ? MAPPING_EVEN : MAPPING_PATCHY;
    char byte;
    buffer_pack(&access->memory, access->end - 1 - access->position, 1, &byte);
    TRY(write_stretch(access->file, last, &byte, 1));
    if (even)
        mapping_reserve(access->file->descriptor, first, last);
    return MPI_SUCCESS;
}

struct piece {
    const struct file_access *access;
    MPI_Count to;
    MPI_Offset offset;
};

static void store_piece(char *first_byte, const void *argument)
{
    const struct piece *piece = argument;
    access_copy(piece->access, piece->access->reached, piece->to, first_byte, piece->offset);
}

/* Writes one stretch from `offset` through the mapping, or else turns the access away from it. */
static void store(struct file_access *access, MPI_Offset offset)
{
    MPI_Count room = MIN((MPI_Count)STRETCH_BYTES, MAPPING_BYTES - offset % MAPPING_BYTES);
    struct piece piece = {access, end_of_stretch(access, offset, room), offset};
    struct patch patch = {offset, view_offset(&access->view, piece.to - 1) + 1 - offset,
                          access->mapping == MAPPING_PATCHY, store_piece, &piece};
    if (mapping_store(&access->workspace->mapping, access->file->descriptor, &patch))
        access->reached = piece.to;
    else
        access->mapping = MAPPING_FAILED;
}

/* Looks at the next few dozen runs, and chooses by how close together they are. */
static int move_some(struct file_access *access, bool ascends)
{
    struct buffer tiles = view_buffer(&access->view, access->end, 0);
    struct walk walk;
    walk_start(&walk, &tiles, access->reached, access->end - access->reached);
    walk_refill(&walk);
    const struct run *last = &walk.runs[walk.count - 1];
    MPI_Offset first = access->view.displacement + walk.runs[0].offset;
    MPI_Count span = last->offset + (MPI_Count)last->length - walk.runs[0].offset;
    MPI_Count gaps = walk.count - 1;
    if (ascends && !access->writing && span < gaps * CALL_COST_BYTES)
        return scatter(access, &walk, first, span) ? MPI_SUCCESS : sieve(access, first);
    if (!ascends || !access->writing || !access->file->mappable ||
        access->mapping == MAPPING_FAILED || walk.count < FEWEST_MAPPED_RUNS ||
        span >= gaps * CALL_COST_BYTES)
        return move_runs(access, &walk);
    if (access->mapping == MAPPING_UNTRIED)
        TRY(begin_mapping(access, &walk, first, span));
    store(access, first);
    return MPI_SUCCESS;
}

int access_alone(struct file_access *access)
{
    if (access->position == access->end)
        return MPI_SUCCESS;
    bool ascends = access_ascends(access);
    shared_offset lock = 0;
    if (access->file->atomic)
        TRY(range_lock(access->file, ascends ? view_offset(&access->view, access->position) : 0,
                       ascends ? view_offset(&access->view, access->end - 1) + 1 : INT64_MAX,
                       access->writing, &lock));
    threads_unlock();
    int error = MPI_SUCCESS;
    while (!error && access->reached < access->end)
        error = move_some(access, ascends);
    threads_lock();
    range_unlock(lock);
    return error;
}
