/* What the library and tools/mpiexec/allocator agree on. The latter is preloaded under --check, and
 * keeps a record of each block that malloc gives out. */
#ifndef CHALK_MEMORY_ALLOCATOR_HOOKS_H
#define CHALK_MEMORY_ALLOCATOR_HOOKS_H

#include "src/base/support.h"

/* Return addresses, innermost first. Those that are not known are 0. */
struct callers {
    uintptr_t addresses[12];
};

struct heap_block {
    uintptr_t start;
    size_t bytes;
    uintptr_t freed_by; /* a return address; 0 while the block lives */
    struct callers allocated_by;
};

/* Any thread may call these. */
struct allocator {
    /* The block that holds this address, or else one that ends there. */
    bool (*find)(uintptr_t address, struct heap_block *block);

    /* For memory that MPI allocates. */
    void (*add)(uintptr_t start, size_t bytes, uintptr_t caller);
    void (*remove)(uintptr_t start);

    /* Has `freeing` called before the block at this address is freed or reallocated. */
    void (*watch)(uintptr_t address);
    void (*freeing)(const struct heap_block *block);
};

#define ALLOCATOR_NAME "chalk_allocator"

#endif
