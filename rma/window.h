/* Windows: what each rank exposes, and the state that all ranks of a window share.
 *
 * Epochs and locks are words in shared memory, so no rank ever needs another to call MPI. A rank's
 * window memory is either *shared*, in the heap that every process maps, or *private*, and then
 * reached through its owner's queue (queue.h). Ranks here are valid ones: api has checked them.
 */
#ifndef CHALK_RMA_WINDOW_H
#define CHALK_RMA_WINDOW_H

#include "comm/comm.h"
#include "rma/regions.h"
#include "rma/snapshot.h"
#include "src/shm/wait.h"

/* See lock.c. */
struct lock {
    atomic64 word;
    atomic64 starving_since; /* when the rank whose turn it is began to wait, or 0 */
};

#define LOCK_SITES 7

/* One rank's part of a window. Only its first cache line is read by every access. */
struct window_part {
    OWN_LINES struct region memory; /* empty in a dynamic window */
    MPI_Aint disp_unit;
    shared_offset queue; /* the rank's, if others may need it; or 0 */
    atomic64 detachments;

    OWN_LINES struct lock lock;
    atomic64 updating; /* makes accumulates atomic; if there is a queue, its lock does instead */
    struct region_tree attached;
    shared_offset note;
    atomic64 gate_note[5];

    OWN_LINES atomic64 barriers[2]; /* how many of each kind the rank has reached */

    /* For reports: the calls that took the rank's latest locks, by target. */
    struct lock_site {
        call_site site;
        int target;
    } lock_sites[LOCK_SITES];
};

#define EVERY_TARGET (-1)

/* Fences are counted apart, so that one cannot pass for another rank's MPI_Win_free. */
enum barrier_kind {
    BARRIER_FENCE,
    BARRIER_OTHER
};

/* What the ranks share. After the parts comes a row of `struct pair` for each origin. */
struct window_area {
    OWN_LINES atomic64 arrivals[2]; /* at barriers of each kind, ever */
    OWN_LINES atomic64 departures;
    shared_offset block; /* the memory of all ranks, if the library allocated it */
    size_t block_bytes;
    shared_offset area_cleanup, block_cleanup;
    atomic8 contiguous; /* some rank wants no gaps between the parts of the block */
    atomic64 failed;    /* 1 + a rank that ran short of memory while the window was made, or 0 */
    char shortage[200];
    struct window_part parts[];
};

/* How far an origin's access epoch to one target has come. Fence epochs do not show here. The order
 * matters: access is allowed from ACCESS_POSTED on, and passive from ACCESS_UNCHECKED on. */
enum access_state {
    ACCESS_NONE,
    ACCESS_AWAITS_LOCK,
    ACCESS_AWAITS_POST, /* MPI_Win_start named the target, whose post has not been seen yet */
    ACCESS_POSTED,
    ACCESS_UNCHECKED, /* locked with MPI_MODE_NOCHECK, so the lock itself was not taken */
    ACCESS_SHARED,
    ACCESS_EXCLUSIVE,
};

/* The other side: a target's exposure epoch to one origin. The target moves it from closed to
 * posted and from completed to closed; the origin completes. */
enum exposure {
    EXPOSURE_CLOSED,
    EXPOSURE_POSTED,
    EXPOSURE_COMPLETED,
};

struct pair {
    atomic8 access, exposure;
};

/* The ranks of an epoch that MPI_Win_start or MPI_Win_post opened. */
struct partners {
    call_site opened; /* 0 if there is no such epoch */
    int count, capacity;
    int *ranks;
};

struct window {
    struct object object;
    struct group *group;
    int rank, size;
    int flavor;
    struct window_area *area;
    struct pair *pairs; /* this rank's row, by target */

    bool fenced;        /* the latest fence opened an epoch */
    bool locked_all;    /* by MPI_Win_lock_all */
    int locks;          /* targets that are locked, or about to be */
    call_site unfenced; /* an access that no fence has completed yet, or 0 */
    call_site closed;   /* the call that ended the latest access epoch, or 0 */
    struct partners started, posted;

    shared_offset area_block;
    struct info *hints;          /* see hints.h */
    struct region_cache *recent; /* of a dynamic window */
    size_t empty_attachments;
    struct snapshot_range for_children;
    void *note; /* this and a part's notes are the instruments'; see seam.h */
};

/* What one rank asks for. */
struct window_plan {
    int flavor;
    void *base; /* for MPI_WIN_FLAVOR_CREATE */
    MPI_Aint size, disp_unit;
    size_t alignment; /* of memory that the library allocates; a power of two */
    bool contiguous;  /* each rank's memory must start where the last one's ends */
};

/* Collective. Memory is short on all ranks or on none. The window has the user's handle. */
int window_create(struct comm *comm, const struct window_plan *plan, struct window **result);

/* Collective, once all epochs are closed. Ends the user's handle. */
void window_free(struct window *window);

/* For a dynamic window. Both fail with MPI_ERR_RMA_ATTACH. */
int window_attach(struct window *window, const void *base, size_t bytes);
int window_detach(struct window *window, const void *base);

/* Returns when all ranks have reached as many barriers of this kind. */
void window_barrier(struct window *window, enum barrier_kind kind);

static inline bool window_is_contiguous(const struct window *window)
{
    return load_acquire8(&window->area->contiguous);
}

static inline struct window_part *part_of(const struct window *window, int rank)
{
    return &window->area->parts[rank];
}

static inline size_t pairs_per_row(int size)
{
    return ROUND_UP((size_t)size, CACHE_LINE / sizeof(struct pair));
}

static inline struct pair *pair_of(const struct window *window, int origin, int target)
{
    return (struct pair *)part_of(window, window->size) + origin * pairs_per_row(window->size) +
           target;
}

static inline enum access_state access_state(const struct window *window, int target)
{
    return (enum access_state)load_acquire8(&window->pairs[target].access);
}

/* The call by which a rank took the lock that it holds, or 0 if that is no longer known. */
static inline call_site lock_site(const struct window *window, int holder, int target)
{
    const struct lock_site *latest = &part_of(window, holder)->lock_sites[target % LOCK_SITES];
    return latest->target == target || latest->target == EVERY_TARGET ? latest->site : 0;
}

static inline struct process *window_process(const struct window *window, int rank)
{
    return process_at(window->group->processes[rank]);
}

/* Where a region of this rank of the window is in this process, or null if it is out of reach. */
static inline char *region_here(const struct window *window, int rank, const struct region *region)
{
    if (rank == window->rank)
        return (char *)region->address;
    return region->block ? (char *)shared_at(region->block) + region->offset : NULL;
}

#endif
