/* The records of blocks, by address. They lie apart from the heap, where no overrun reaches them.
 * The caller holds the allocator's lock. */
#ifndef CHALK_MPIEXEC_ALLOCATOR_RECORDS_H
#define CHALK_MPIEXEC_ALLOCATOR_RECORDS_H

#include "src/base/support.h"

struct block_record {
    struct block_record *next;
    uintptr_t start;
    size_t bytes;
    uintptr_t allocated_by; /* see callers.h */
    uintptr_t freed_by : 62, is_watched : 1;
    uintptr_t has_gap : 1; /* what follows it is no one's, as with each block from malloc */
};

/* Records nothing if memory is short. */
void record_add(struct block_record record);
void record_remove(struct block_record *record);

/* Both may give null. */
struct block_record *record_starting_at(uintptr_t start);
struct block_record *record_holding(uintptr_t address);

#endif
