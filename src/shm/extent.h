/* The inside of the shared heap, for its three files alone.
 *
 * extent.c grows the memory file and maps its extents. pages.c divides common extents into runs of
 * pages. heap.c serves a block from a slab, a run or an extent of its own, by its size.
 */
#ifndef CHALK_SHM_EXTENT_H
#define CHALK_SHM_EXTENT_H

#include "src/shm/heap.h"
#include "src/shm/volumes.h"

#define MIB ((size_t)1 << 20)
#define FIRST_EXTENT_BYTES (2 * MIB)
#define LONGEST_RUN 256 /* pages; a larger block is an extent */
#define SLAB_CLASSES 17
#define EXTENT_CLASSES 112

struct extent {
    uint32_t first_grain, grains;
    uint16_t next_free; /* for a large block */
    bool deferred;      /* it is in use, and its pages were not reserved */
    bool dirty;         /* it is free, but the kernel refused to take its pages back */
};

enum page_state {
    PAGE_IN_USE,
    PAGE_DIRTY, /* free, and still in memory with its old contents */
    PAGE_CLEAN, /* free, and zero */
};

/* At the start of the file, and of extent 0. */
struct heap {
    struct heap_label {
        char build[64];
        struct volumes volumes;
    } label;
    shared_offset root;
    /* All the bytes that processes have ever found room for, and those no longer being reserved. */
    atomic64 promised, settled;

    atomic64 lock; /* for all that follows */
    size_t file_bytes, common_bytes, dirty_pages;
    size_t reserved_bytes, deferred_bytes; /* of the large blocks in use */
    uint32_t extent_count;
    shared_offset open_slabs[SLAB_CLASSES];                   /* those with a free block */
    shared_offset free_runs[PAGE_CLEAN + 1][LONGEST_RUN + 1]; /* by state and length */
    uint16_t free_extents[EXTENT_CLASSES];
    struct extent extents[MAX_EXTENTS];
};

extern struct heap *heap;
extern struct volumes heap_volumes;

static inline struct extent *extent_of(shared_offset block)
{
    return &heap->extents[block >> EXTENT_SHIFT];
}

static inline size_t place_in_file(shared_offset block)
{
    return extent_of(block)->first_grain * GRAIN + (uint32_t)block;
}

/* Sets what shared_shortage says, and returns 0. */
shared_offset heap_run_short(size_t bytes, const char *cause);

/* Needs the lock. The new extent is mapped; 0 if the file or the address space has no room. */
shared_offset extent_add(size_t bytes);
void extent_unmap(shared_offset block);

#endif
