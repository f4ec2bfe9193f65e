/* Regions of a rank's memory, and the search tree of those that it has attached to a window.
 * The tree is in shared memory, so that origins can check their addresses without its owner. */
#ifndef CHALK_RMA_REGIONS_H
#define CHALK_RMA_REGIONS_H

#include "src/shm/heap.h"

struct region {
    uint64_t address; /* in its owner */
    size_t bytes;
    shared_offset block; /* the block of the shared heap that it lies in, or 0 if it is private */
    size_t offset;       /* within that block */
};

static inline bool region_holds(const struct region *region, uint64_t address, size_t bytes)
{
    return bytes <= region->bytes && address - region->address <= region->bytes - bytes;
}

/* Of regions that are not empty and do not overlap. Zeroed, it is empty. */
struct region_tree {
    atomic64 lock;
    shared_offset root;
};

/* Finds a region that overlaps the `bytes` bytes at `address`. */
bool regions_find(struct region_tree *tree, uint64_t address, size_t bytes, struct region *found);

/* False if shared memory is short. */
bool regions_add(struct region_tree *tree, const struct region *region);

/* False if no region starts there. */
bool regions_remove(struct region_tree *tree, uint64_t address);

void regions_clear(struct region_tree *tree);

/* An origin remembers the last region that it used at a few targets. */
#define CACHED_REGIONS 16

struct region_cache {
    struct region region;
    int target;
    uint64_t detachments; /* the target's count; a later one makes this stale */
};

#endif
