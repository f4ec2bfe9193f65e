/* Cells: blocks of the shared heap that carry a message's payload.
 *
 * A cell belongs to whoever holds it, so a send hands it to the receiver. Each process reuses the
 * cell that it emptied last, whose lines are still in its own cache. What it has too many of goes
 * to its depot, where those that send to it find it: they have its pages mapped already. From a
 * full depot it goes to the job's, and from there back to the heap.
 */
#ifndef CHALK_SHM_CELL_H
#define CHALK_SHM_CELL_H

#include "src/base/seam.h"
#include "src/shm/heap.h"

/* A stream goes in large cells. The largest are for what is written at one go, and then left. */
#define LARGE_CELL ((size_t)64 * 1024)
#define LARGEST_CELL (4 * LARGE_CELL)
#define CELL_CLASSES 6

struct cell {
    atomic64 progress; /* its users say what it counts */
    struct note note;  /* a reduction keeps its label here instead; see combining.c */
    char payload[];
};

static inline struct cell *cell_at(shared_offset cell)
{
    return shared_at(cell);
}

/* One for each class, in each process's record and in the job's. */
struct cell_depot {
    _Alignas(CACHE_LINE) atomic64 lock;
    shared_offset batches;
    size_t cell_count;
};

/* Each class holds four times as much as the one before. */
static inline size_t cell_class_bytes(int class)
{
    return LARGEST_CELL >> (2 * (CELL_CLASSES - 1 - class));
}

static inline int cell_class(size_t bytes)
{
    return bytes <= cell_class_bytes(0) ? 0 : (64 - __builtin_clzl(bytes - 1) - 7) / 2;
}

/* A cell with room for `bytes`, at most LARGEST_CELL, or 0 if shared memory is short. `emptier` is
 * the process that is likely to give it back. */
shared_offset cell_take(size_t bytes, int emptier);
void cell_give_back(shared_offset cell, size_t bytes);

/* For a process that has finished with MPI. */
void cell_free_stacks(void);

#endif
