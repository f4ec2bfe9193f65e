/* Gives a forked child its own copy of memory that is the program's, but lies in the shared heap.
 *
 * The kernel would leave it shared, so the child would see its parent's later stores and the parent
 * the child's. Shared pages cannot be copied on write, so each fork copies them all at once.
 */
#ifndef CHALK_RMA_SNAPSHOT_H
#define CHALK_RMA_SNAPSHOT_H

#include "rma/regions.h"

/* Zeroed, it is in no list. */
struct snapshot_range {
    struct link link;
    uintptr_t start, end;
    shared_offset block;
};

void snapshot_include(struct snapshot_range *range, const struct region *region);

/* False if the range was never included, or if this is a child, which has it as private memory. */
bool snapshot_exclude(struct snapshot_range *range);

#endif
