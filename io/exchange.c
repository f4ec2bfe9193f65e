/* Collective reads and writes of interleaved short runs, through shared memory.
 *
 * The file passes through a window, one round at a time. Every rank copies its own bytes into or
 * out of the window, and the first few ranks each write or read one stretch of it. So the file is
 * moved once, not once for each rank. Two windows take turns, which leaves one barrier for each
 * round. A writer also marks its bytes in the window's mask, so that nothing else is written.
 */
#include "io/access.h"

#include "src/base/threads.h"
#include "src/shm/memcheck.h"

#include <stdlib.h>
#include <string.h>

#define MOST_STRETCHES 16

/* How many times over the ranks' ranges must cover the whole. Two readers are faster alone. */
#define OVERLAP_TO_WRITE 1.25
#define OVERLAP_TO_READ 2.25

/* What each rank tells the others. */
struct share {
    MPI_Offset first, end; /* in the file */
    MPI_Count bytes;
    MPI_Count runs; /* an estimate */
    int32_t unable, unmappable;
};

struct round {
    MPI_Offset offset;
    char *window, *mask;
};

static size_t window_bytes(const struct file *file)
{
    return (size_t)MIN(file->comm->context.size, MOST_STRETCHES) * STRETCH_BYTES;
}

static struct share share_of(const struct file_access *access)
{
    const struct file *file = access->file;
    struct share share = {.bytes = access->end - access->position,
                          .unable = file->atomic || file->kind != FILE_REGULAR,
                          .unmappable = !file->mappable};
    if (share.bytes == 0)
        return share;
    share.first = view_offset(&access->view, access->position);
    share.end = view_offset(&access->view, access->end - 1) + 1;
    share.unable |= !access_ascends(access) || share.end > INT64_MAX / 2;

    struct buffer tiles = view_buffer(&access->view, access->end, 0);
    struct walk walk;
    walk_start(&walk, &tiles, access->position, share.bytes);
    walk_refill(&walk);
    share.runs = share.bytes / (share.bytes - (MPI_Count)walk.bytes) * walk.count;
    return share;
}

/* Sums up the ranks' shares, and says whether an exchange pays: it does if their runs are short,
 * their ranges overlap, and they fill a good part of the whole. Each hole costs a writer a system
 * call, so with more than a few, the ranks are faster alone through their mappings. */
static bool is_worth_exchanging(const struct share *shares, int count, bool writing,
                                struct share *all)
{
    *all = (struct share){.first = INT64_MAX};
    double bytes = 0, runs = 0, spans = 0;
    for (const struct share *share = shares; share < shares + count; share++) {
        all->unable |= share->unable;
        all->unmappable |= share->unmappable;
        if (share->bytes == 0)
            continue;
        all->first = MIN(all->first, share->first);
        all->end = MAX(all->end, share->end);
        bytes += share->bytes;
        runs += share->runs;
        spans += share->end - share->first;
    }
    double span = all->end - all->first;
    if (writing && !all->unmappable && span - bytes > span / PAGE_BYTES)
        return false;
    return !all->unable && runs > 4.0 * count && bytes < runs * CALL_COST_BYTES &&
           spans > (writing ? OVERLAP_TO_WRITE : OVERLAP_TO_READ) * span && bytes > span / 8;
}

/* Leaves the file without windows if memory is short. */
static int make_windows(struct file *file)
{
    file->windows_size = 4 * window_bytes(file);
    if (file_is_led_here(file) && heap_can_spare(file->windows_size))
        file->windows = shared_allocate(file->windows_size);
    return team_bcast(&file->comm->team, &file->windows, sizeof file->windows, 0);
}

static void mark(const struct file_access *access, MPI_Count from, MPI_Count to, struct round round)
{
    char ones[8192];
    memset(ones, 1, MIN(sizeof ones, (size_t)(to - from)));
    struct buffer tiles = view_buffer(&access->view, to, (uintptr_t)round.mask - round.offset);
    for (; from < to; from += sizeof ones)
        buffer_unpack(&tiles, from, MIN(sizeof ones, (size_t)(to - from)), ones);
}

/* Writes each marked run of a stretch, and clears the marks. */
static int flush(const struct file *file, struct round stretch)
{
    int error = MPI_SUCCESS;
    char *last = stretch.mask + STRETCH_BYTES;
    memcheck_show(stretch.window, STRETCH_BYTES);
    for (char *run, *end = stretch.mask; (run = memchr(end, 1, last - end));) {
        end = memchr(run, 0, last - run);
        end = end ? end : last;
        size_t at = run - stretch.mask;
        if (!error)
            error = write_stretch(file, stretch.offset + at, stretch.window + at, end - run);
        memset(run, 0, end - run);
    }
    memcheck_hide(stretch.window, STRETCH_BYTES);
    return error;
}

static int load(struct file *file, struct round stretch, const struct share *all)
{
    MPI_Offset first = MAX(stretch.offset, all->first);
    MPI_Offset end = MIN(stretch.offset + STRETCH_BYTES, all->end);
    if (first >= end)
        return MPI_SUCCESS;
    size_t got;
    memcheck_show(stretch.window, STRETCH_BYTES);
    TRY(read_stretch(file, first, stretch.window + (first - stretch.offset), end - first, &got));
    memcheck_hide(stretch.window, STRETCH_BYTES);
    if (got < (size_t)(end - first))
        return fail(MPI_ERR_IO, "\"%s\" became shorter while it was being read", file->path);
    return MPI_SUCCESS;
}

/* Keeps in `*error` the first failure of this rank's system calls, and goes on regardless. */
static int run_round(struct file_access *access, struct round round, const struct share *all,
                     int *error)
{
    struct file *file = access->file;
    MPI_Offset mine = (MPI_Offset)file->comm->context.rank * STRETCH_BYTES;
    bool serves = file->comm->context.rank < MOST_STRETCHES;
    mine = serves ? mine : 0;
    struct round stretch = {round.offset + mine, round.window + mine, round.mask + mine};
    MPI_Count from = access->reached;
    MPI_Offset end = MIN(round.offset + (MPI_Offset)window_bytes(file), all->end);
    access->reached = view_search(&access->view, end, from, access->end);

    int outcome = MPI_SUCCESS;
    threads_unlock();
    if (access->writing) {
        access_copy(access, from, access->reached, round.window, round.offset);
        mark(access, from, access->reached, round);
    } else if (serves) {
        outcome = load(file, stretch, all);
    }
    threads_lock();
    TRY(team_barrier(&file->comm->team));
    threads_unlock();
    if (!access->writing)
        access_copy(access, from, access->reached, round.window, round.offset);
    else if (serves)
        outcome = flush(file, stretch);
    threads_lock();
    *error = *error ? *error : outcome;
    return MPI_SUCCESS;
}

/* Only now, when every rank has entered the call, does the file have all their earlier writes. */
static int stop_at_end_of_file(struct file *file, struct share *all)
{
    MPI_Offset size = 0;
    int error = file_size(file, &size);
    all->end = error ? -1 : MIN(all->end, size);
    TRY(team_allreduce(&file->comm->team, &all->end, 1, MPI_MIN));
    return all->end < 0 ? file_agree(file, error) : MPI_SUCCESS;
}

static int exchange_all(struct file_access *access, struct share *all)
{
    struct file *file = access->file;
    if (!access->writing)
        TRY(stop_at_end_of_file(file, all));
    size_t size = window_bytes(file);
    int error = MPI_SUCCESS;
    MPI_Offset offset = all->first / STRETCH_BYTES * STRETCH_BYTES;
    for (int turn = 0; offset < all->end; offset += size, turn = !turn) {
        char *window = (char *)shared_at(file->windows) + size * 2 * turn;
        TRY(run_round(access, (struct round){offset, window, window + size}, all, &error));
    }
    error = file_agree(file, error);
    if (error)
        access->reached = access->position;
    return error;
}

int access_together(struct file_access *access)
{
    struct file *file = access->file;
    int count = file->comm->context.size;
    if (count == 1)
        return access_alone(access);
    struct share mine = share_of(access), all;
    struct share *shares = allocate(count, sizeof *shares);
    int error = team_allgather(&file->comm->team, &mine, sizeof mine, shares);
    bool exchanging = !error && is_worth_exchanging(shares, count, access->writing, &all);
    free(shares);
    TRY(error);
    if (exchanging && !file->windows)
        TRY(make_windows(file));
    return exchanging && file->windows ? exchange_all(access, &all) : access_alone(access);
}
