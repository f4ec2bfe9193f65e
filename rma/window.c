/* Making and freeing windows, attaching memory, and the barrier of all ranks that a fence is. */
#include "rma/window.h"

#include "attr/attr.h"
#include "rma/memory.h"
#include "rma/queue.h"
#include "rma/waits.h"
#include "src/shm/cleanup.h"
#include "src/shm/memcheck.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void destroy_window(struct object *object)
{
    struct window *window = (struct window *)object;
    group_release(window->group);
    object_release((struct object *)window->hints);
    free(window->started.ranks);
    free(window->posted.ranks);
    free(window->recent);
}

static size_t area_bytes(int size)
{
    return sizeof(struct window_area) +
           size * (sizeof(struct window_part) + pairs_per_row(size) * sizeof(struct pair));
}

/* A central counter, which is never reset. The last to arrive wakes the others. */
void window_barrier(struct window *window, enum barrier_kind kind)
{
    if (UNLIKELY(pace))
        pace->reach_barrier(window);
    atomic64 *reached = &part_of(window, window->rank)->barriers[kind];
    uint64_t count = load_relaxed(reached) + 1;
    store_relaxed(reached, count);
    /* Puts all that we did before our arrival. Pairs with the others' updates, and with the acquire
     * in window_wait_is_over. It is also the fence that wake_after_fence needs. */
    uint64_t arrivals = fetch_add(&window->area->arrivals[kind], 1) + 1;
    ASSERT(arrivals <= count * window->size); /* nobody has passed this barrier without us */
    if (arrivals < count * window->size)
        wait_until(WAIT_WINDOW, window_wait_is_over,
                   &(struct window_wait){window, FOR_BARRIER, .barrier = kind});
    else
        for (int rank = 0; rank < window->size; rank++)
            wake_after_fence(window_process(window, rank));
}

/* Every rank learns of the first shortage after the next barrier. */
static void run_short(struct window *window, const char *why)
{
    if (compare_swap(&window->area->failed, 0, 1 + window->rank))
        snprintf(window->area->shortage, sizeof window->area->shortage, "%s", why);
}

/* A spawned world may end without freeing a window that is its alone. */
static shared_offset cleanup_for(const struct window *window, shared_offset block, size_t bytes)
{
    for (int rank = 0; rank < window->size; rank++)
        if (window_process(window, rank)->world != self->world)
            return 0;
    return cleanup_add(self->world, block, bytes, AT_WORLDS_END);
}

/* Rank 0 lays out one block for all. Until then, a part's offset holds the alignment that its rank
 * wants. Processes map the block at different addresses, so there is room for each to align. */
static void allocate_block(struct window *window, bool contiguous)
{
    size_t total = 0, widest = CACHE_LINE;
    bool too_large = false;
    for (int rank = 0; rank < window->size; rank++) {
        struct region *memory = &part_of(window, rank)->memory;
        size_t alignment = memory->offset;
        widest = MAX(widest, alignment);
        memory->offset = total;
        too_large |= __builtin_add_overflow(
            total, contiguous ? memory->bytes : ROUND_UP(memory->bytes, CACHE_LINE), &total);
        if (!contiguous)
            too_large |= __builtin_add_overflow(total, alignment - CACHE_LINE, &total);
    }
    if (too_large || __builtin_add_overflow(total, contiguous ? widest - CACHE_LINE : 0, &total)) {
        run_short(window, "the ranks' sizes add up to more than an address space holds");
        return;
    }
    /* In pages of its own, since a forked child gets its copies by the page. */
    window->area->block_bytes = total = MAX(total, HEAP_PAGE);
    if (!(window->area->block = shared_allocate_committed(total))) {
        run_short(window, shared_shortage());
        return;
    }
    window->area->block_cleanup = cleanup_for(window, window->area->block, total);
    uintptr_t start = (uintptr_t)shared_at(window->area->block);
    for (int rank = 0; contiguous && rank < window->size; rank++)
        part_of(window, rank)->memory.offset += ROUND_UP(start, widest) - start;
}

static void share_memory(struct window *window, const struct window_plan *plan)
{
    struct region *memory = &part_of(window, window->rank)->memory;
    ASSERT(plan->alignment >= CACHE_LINE); /* allocate_block subtracts that much */
    *memory = (struct region){.bytes = plan->size, .offset = plan->alignment};
    if (plan->contiguous)
        store_release8(&window->area->contiguous, true);
    window_barrier(window, BARRIER_OTHER);
    bool contiguous = window_is_contiguous(window);
    if (window->rank == 0)
        allocate_block(window, contiguous);
    window_barrier(window, BARRIER_OTHER);
    if (!(memory->block = window->area->block))
        return;
    uintptr_t start = (uintptr_t)shared_map(memory->block);
    if (!start)
        run_short(window, shared_shortage());
    if (!contiguous)
        memory->offset = ROUND_UP(start + memory->offset, plan->alignment) - start;
    memory->address = start + memory->offset;
    if (start && plan->flavor == MPI_WIN_FLAVOR_SHARED)
        memcheck_show((void *)start, window->area->block_bytes);
    else if (start)
        memcheck_show((void *)memory->address, memory->bytes);
    if (start && plan->flavor == MPI_WIN_FLAVOR_ALLOCATE)
        snapshot_include(&window->for_children, memory);
    /* Programs for other MPIs expect an empty part that stands alone to be at a null address. */
    if (plan->flavor == MPI_WIN_FLAVOR_SHARED && !contiguous && plan->size == 0)
        *memory = (struct region){0};
}

static void expose_memory(struct window *window, const struct window_plan *plan)
{
    struct window_part *own = part_of(window, window->rank);
    own->memory = memory_region(plan->base, plan->size);
    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        window->recent = allocate(CACHED_REGIONS, sizeof *window->recent);
    bool may_be_private = window->recent || (own->memory.bytes > 0 && !own->memory.block);
    const char *shortage;
    if (may_be_private && window->size > 1 && !(own->queue = queue_open(&shortage)))
        run_short(window, shortage);
}

/* The last rank to leave frees what all of them shared. */
static void depart(struct window *window)
{
    struct window_area *area = window->area;
    regions_clear(&part_of(window, window->rank)->attached);
    snapshot_exclude(&window->for_children);
    if (area->block)
        shared_unmap(area->block, area->block_bytes);
    /* The update puts each rank's last use of the area before the last one frees it. */
    if (fetch_add(&area->departures, 1) + 1 == (uint64_t)window->size) {
        cleanup_remove(area->area_cleanup);
        cleanup_remove(area->block_cleanup);
        if (area->block)
            shared_free(area->block, area->block_bytes);
        shared_free(window->area_block, area_bytes(window->size));
    }
    object_withdraw(&window->object);
}

int window_create(struct comm *comm, const struct window_plan *plan, struct window **result)
{
    static struct pool pool = {
        .kind = KIND_WIN, .size = sizeof(struct window), .destroy = destroy_window};
    struct group *group = comm->group;
    shared_offset area = group->rank == 0 ? shared_allocate(area_bytes(group->size)) : 0;
    TRY(team_bcast(&comm->team, &area, sizeof area, 0));
    if (!area)
        return fail(MPI_ERR_NO_MEM, "there is no shared memory left for another window");

    struct window *window = object_new(&pool);
    window->group = group_retain(group);
    window->rank = group->rank;
    window->size = group->size;
    window->flavor = plan->flavor;
    window->area_block = area;
    window->area = shared_at(area);
    window->pairs = pair_of(window, window->rank, 0);
    if (window->rank == 0)
        window->area->area_cleanup = cleanup_for(window, area, area_bytes(window->size));

    struct window_part *own = part_of(window, window->rank);
    own->disp_unit = plan->disp_unit;
    if (plan->flavor == MPI_WIN_FLAVOR_ALLOCATE || plan->flavor == MPI_WIN_FLAVOR_SHARED)
        share_memory(window, plan);
    else
        expose_memory(window, plan);
    window_barrier(window, BARRIER_OTHER);

    if (load_acquire(&window->area->failed)) {
        record_error(MPI_ERR_NO_MEM, "size is %" PRIdPTR " here, and rank %d found: %s", plan->size,
                     (int)load_relaxed(&window->area->failed) - 1, window->area->shortage);
        depart(window);
        return MPI_ERR_NO_MEM;
    }
    attr_describe_window(&window->object, (void *)own->memory.address, plan->size,
                         (int)plan->disp_unit, plan->flavor);
    *result = window;
    return MPI_SUCCESS;
}

void window_free(struct window *window)
{
    queue_flush_all(); /* so that this rank forgets the queues of ranks that may now end */
    window_barrier(window, BARRIER_OTHER);
    depart(window);
}

int window_attach(struct window *window, const void *base, size_t bytes)
{
    struct region_tree *attached = &part_of(window, window->rank)->attached;
    struct region region = memory_region(base, bytes), other;
    if (bytes == 0)
        window->empty_attachments++;
    else if (regions_find(attached, region.address, bytes, &other))
        return fail(MPI_ERR_RMA_ATTACH,
                    "the %zu bytes at %p overlap the %zu bytes at %p, which are attached already",
                    bytes, base, other.bytes, (void *)other.address);
    else if (!regions_add(attached, &region))
        return fail(MPI_ERR_RMA_ATTACH, "%s", shared_shortage());
    return MPI_SUCCESS;
}

int window_detach(struct window *window, const void *base)
{
    struct window_part *own = part_of(window, window->rank);
    queue_drain();
    if (regions_remove(&own->attached, (uintptr_t)base))
        fetch_add(&own->detachments, 1); /* after the removal; pairs with attached_at */
    else if (window->empty_attachments > 0)
        window->empty_attachments--;
    else
        return fail(MPI_ERR_RMA_ATTACH,
                    "base is %p, but must be an address that MPI_Win_attach was given, and that "
                    "is still attached",
                    base);
    return MPI_SUCCESS;
}
