/* Finding the memory that an access is for, and making the access if this process can reach it.
 *
 * Every accumulate call holds one lock of its target while it works. That makes them all atomic
 * with each other, for any datatype and alignment, at the price of one atomic instruction. */
#include "rma/access.h"

#include "rma/queue.h"

#include <inttypes.h>

static void accumulate(const struct access *access)
{
    const struct buffer *source = &access->source;
    if (!source->type)
        return;
    if (source->type->dense) {
        op_accumulate(access->op, &access->target, 0, access->bytes, buffer_start(source));
        return;
    }
    char packed[4096];
    size_t most = sizeof packed - sizeof packed % source->type->basic->size;
    for (size_t done = 0; done < access->bytes; done += most) {
        size_t step = MIN(most, access->bytes - done);
        buffer_pack(source, done, step, packed);
        op_accumulate(access->op, &access->target, done, step, packed);
    }
}

/* Reads both operands before it writes the result, which programs often keep in the same place. */
static void update_element(const struct access *access)
{
    char *target = access->target.base, before[sizeof((struct active_message *)0)->data];
    memcpy(before, target, access->bytes);
    if (access->action == ACTION_GET_ACCUMULATE)
        accumulate(access);
    else if (memcmp(before, access->expected, access->bytes) == 0)
        memcpy(target, access->source.base, access->bytes);
    memcpy(access->result.base, before, access->bytes);
}

static bool is_one_element(const struct buffer *buffer)
{
    return buffer->count == 1 && buffer->type->predefined && buffer->type->dense;
}

static void update(const struct access *access)
{
    if (access->action == ACTION_ACCUMULATE) {
        accumulate(access);
    } else if (is_one_element(&access->target) && is_one_element(&access->result)) {
        update_element(access);
    } else {
        buffer_copy(&access->result, &access->target, access->bytes);
        accumulate(access);
    }
}

static inline void copy(const struct buffer *to, const struct buffer *from, size_t bytes)
{
    if (LIKELY(to->type->dense && from->type->dense))
        move_bytes(buffer_start(to), buffer_start(from), bytes);
    else
        buffer_copy(to, from, bytes);
}

static inline void access_here(struct window_part *part, const struct access *access)
{
    if (access->action == ACTION_PUT) {
        copy(&access->target, &access->source, access->bytes);
    } else if (access->action == ACTION_GET) {
        copy(&access->result, &access->target, access->bytes);
    } else {
        atomic64 *lock =
            part->queue ? &((struct queue *)shared_at(part->queue))->lock : &part->updating;
        spin_lock(lock);
        update(access);
        spin_unlock(lock);
    }
}

void access_fetch_and_add(struct window_part *part, char *target, const void *amount, void *result,
                          size_t bytes)
{
    /* Both processors are little-endian, so a short integer is the start of a long one. */
    uint64_t before = 0, sum = 0;
    move_bytes(&sum, amount, bytes);
    spin_lock(&part->updating);
    move_bytes(&before, target, bytes);
    sum += before;
    move_bytes(target, &sum, bytes);
    spin_unlock(&part->updating);
    move_bytes(result, &before, bytes);
}

/* The attached region that has this address, or null. */
static const struct region *attached_at(struct window *window, int rank, uint64_t address)
{
    struct window_part *part = part_of(window, rank);
    struct region_cache *recent = &window->recent[rank % CACHED_REGIONS];
    /* Read before the search, so that a detach during the search makes the entry stale. */
    uint64_t detachments = load_acquire(&part->detachments);
    if (recent->target != rank || recent->detachments != detachments ||
        !region_holds(&recent->region, address, 1)) {
        if (!regions_find(&part->attached, address, 1, &recent->region))
            return NULL;
        recent->target = rank;
        recent->detachments = detachments;
    }
    return &recent->region;
}

/* A datatype may reach into several attached regions, of which only some are in shared memory. */
static COLD int access_across_regions(struct window *window, struct access *access)
{
    struct walk walk;
    walk_start(&walk, &access->target, 0, buffer_bytes(&access->target));
    for (struct run run; walk_next(&walk, &run);) {
        uint64_t address = (uint64_t)access->displacement + run.offset;
        for (size_t left = run.length, step; left > 0; left -= step, address += step) {
            const struct region *region = attached_at(window, access->rank, address);
            if (!region)
                return fail(MPI_ERR_RMA_RANGE,
                            "target_disp is %#" PRIx64 ", so this reaches address %#" PRIx64
                            ", which rank %d has not attached; in a dynamic window, target_disp is "
                            "an address that MPI_Get_address gave on the target",
                            (uint64_t)access->displacement, address, access->rank);
            step = MIN(left, region->address + region->bytes - address);
        }
    }
    struct window_part *part = part_of(window, access->rank);
    access->target.base = (char *)access->displacement;
    if (access->rank == window->rank) {
        access_here(part, access);
    } else {
        ASSERT(part->queue); /* every rank of a dynamic window opens one, unless it is alone */
        /* The accesses before and after this one may go straight to the memory. */
        access_by_queue(shared_at(part->queue), access);
        queue_flush(window->group->processes[access->rank]);
    }
    return MPI_SUCCESS;
}

static COLD int refuse_range(const struct window_part *part, const struct access *access)
{
    MPI_Count lowest, span = buffer_span(&access->target, &lowest), first, last;
    if (span < 0 || __builtin_mul_overflow(access->displacement, part->disp_unit, &first) ||
        __builtin_add_overflow(first, lowest, &first) ||
        __builtin_add_overflow(first, span - 1, &last))
        return fail(MPI_ERR_RMA_RANGE,
                    "target_disp is %" PRIdPTR " and the count is %" PRId64
                    ", so this reaches far outside the %zu bytes of rank %d's window",
                    access->displacement, access->target.count, part->memory.bytes, access->rank);
    /* Either of two numbers may be in the wrong unit, if the access would then have fitted. */
    MPI_Count bytes = (MPI_Count)part->memory.bytes, item = access->target.type->extent;
    bool counts_bytes = part->disp_unit > 1 && item > 0 && access->displacement > 0 &&
                        access->displacement % item == 0 && access->displacement <= bytes - span;
    bool counts_items =
        item > 1 && first >= 0 && last / item < bytes && (bytes % item || last >= 2 * bytes);
    return fail_by(
        counts_items || counts_bytes ? MISTAKE_DISPLACEMENT_UNIT : MISTAKE_UNKNOWN,
        MPI_ERR_RMA_RANGE,
        "target_disp is %" PRIdPTR " and disp_unit is %" PRIdPTR ", so this reaches bytes %" PRId64
        " to %" PRId64 " of rank %d's window, which has %zu bytes",
        access->displacement, part->disp_unit, first, last, access->rank, part->memory.bytes);
}

int access_make(struct window *window, struct access *access)
{
    struct window_part *part = part_of(window, access->rank);
    MPI_Count lowest = access->target.type->true_lb,
              span = (MPI_Count)buffer_bytes(&access->target);
    if (UNLIKELY(!access->target.type->dense))
        span = buffer_span(&access->target, &lowest);

    /* Unsigned, so that what lies below a region is out of its range too. */
    const struct region *region = &part->memory;
    uint64_t offset;
    if (window->flavor == MPI_WIN_FLAVOR_DYNAMIC) {
        uint64_t first = (uint64_t)access->displacement + lowest;
        region = attached_at(window, access->rank, first);
        if (UNLIKELY(!region || !region_holds(region, first, span)))
            return access_across_regions(window, access);
        offset = access->displacement - region->address;
    } else if (UNLIKELY(__builtin_mul_overflow(access->displacement, part->disp_unit, &offset) ||
                        !region_holds(region, region->address + offset + lowest, span))) {
        return refuse_range(part, access);
    }

    char *memory = region_here(window, access->rank, region);
    access->target.base = (char *)((memory ? (uintptr_t)memory : region->address) + offset);
    if (memory)
        RUN_ASIDE(access->bytes, access_here(part, access));
    else
        access_by_queue(shared_at(part->queue), access);
    return MPI_SUCCESS;
}

int window_access(struct window *window, struct access *access)
{
    TRY(epoch_admit(window, access->rank));
    if (UNLIKELY(access->bytes == 0))
        return MPI_SUCCESS;
    NOTIFY(access_begins, window, access);
    int error = access_make(window, access);
    NOTIFY(access_ends, window, access, error);
    return error;
}
