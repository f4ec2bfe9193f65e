/* The blocks that MPI_Alloc_mem has given out, in a search tree by address. */
#include "rma/memory.h"

#include "rma/snapshot.h"
#include "src/base/error.h"
#include "src/shm/cleanup.h"
#include "src/shm/memcheck.h"

#include <search.h>
#include <stdlib.h>

struct allocation {
    struct region region; /* first, for compare_regions */
    size_t block_bytes;
    shared_offset cleanup;
    struct snapshot_range for_children;
};

static void *allocations;

/* Regions that overlap are equal. */
static int compare_regions(const void *first, const void *second)
{
    const struct region *a = first, *b = second;
    return a->address + a->bytes <= b->address ? -1 : b->address + b->bytes <= a->address;
}

static struct allocation *allocation_at(const void *address)
{
    struct region byte = {.address = (uintptr_t)address, .bytes = 1};
    struct allocation **node = tfind(&byte, &allocations, compare_regions);
    return node ? *node : NULL;
}

static bool take_shared(struct allocation *allocation, size_t alignment)
{
    struct region *region = &allocation->region;
    allocation->block_bytes = region->bytes + (alignment > CACHE_LINE ? alignment : 0);
    if (!heap_can_spare(allocation->block_bytes) ||
        !(region->block = shared_allocate_committed(allocation->block_bytes)))
        return false;
    allocation->cleanup =
        cleanup_add(self->world, region->block, allocation->block_bytes, AT_WORLDS_END);
    uintptr_t start = (uintptr_t)shared_at(region->block);
    region->address = ROUND_UP(start, alignment);
    region->offset = region->address - start;
    memcheck_show((void *)region->address, region->bytes);
    snapshot_include(&allocation->for_children, region);
    return true;
}

static bool take_private(struct region *region, size_t alignment)
{
    void *memory;
    if (posix_memalign(&memory, MAX(alignment, CACHE_LINE), region->bytes) != 0)
        return false;
    region->address = (uintptr_t)memory;
    if (memory_commit(memory, region->bytes))
        return true;
    free(memory);
    return false;
}

int memory_allocate(size_t bytes, size_t alignment, void **base)
{
    struct allocation *allocation = allocate(1, sizeof *allocation);
    allocation->region.bytes = MAX(bytes, 1);
    if (!take_shared(allocation, alignment) && !take_private(&allocation->region, alignment)) {
        free(allocation);
        return fail(MPI_ERR_NO_MEM, "size is %zu bytes, which is more memory than is available",
                    bytes);
    }
    *base = (void *)allocation->region.address;
    if (!tsearch(allocation, &allocations, compare_regions))
        die("out of memory");
    return MPI_SUCCESS;
}

int memory_free(void *base)
{
    struct allocation *allocation = allocation_at(base);
    if (!allocation)
        return fail(MPI_ERR_BASE,
                    "base is %p, which MPI_Alloc_mem did not give, or which is free already", base);
    struct region region = allocation->region;
    if (region.address != (uintptr_t)base)
        return fail(MPI_ERR_BASE,
                    "base is %zu bytes into a block from MPI_Alloc_mem, but must be its start",
                    (size_t)((uintptr_t)base - region.address));
    tdelete(allocation, &allocations, compare_regions);
    /* A forked child's destructors may free what is still its parent's in the heap. */
    if (!region.block) {
        free(base);
    } else if (snapshot_exclude(&allocation->for_children)) {
        memcheck_hide(base, region.bytes);
        cleanup_remove(allocation->cleanup);
        shared_free(region.block, allocation->block_bytes);
    }
    free(allocation);
    return MPI_SUCCESS;
}

struct region memory_region(const void *base, size_t bytes)
{
    struct region region = {.address = (uintptr_t)base, .bytes = bytes};
    const struct allocation *allocation = allocation_at(base);
    if (allocation && region_holds(&allocation->region, region.address, bytes)) {
        region.block = allocation->region.block;
        region.offset = allocation->region.offset + (region.address - allocation->region.address);
    }
    return region;
}
