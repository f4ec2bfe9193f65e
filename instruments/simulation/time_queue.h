/* A priority queue in shared memory, earliest first: a pairing heap. Its entries lie inside other
 * records, so it allocates nothing. A queue is the offset of its first entry, or 0. */
#ifndef CHALK_SIMULATION_TIME_QUEUE_H
#define CHALK_SIMULATION_TIME_QUEUE_H

#include "src/shm/heap.h"

#define NEVER UINT64_MAX

struct timed {
    uint64_t ns;
    uint64_t order;            /* decides between equal times */
    shared_offset child, next; /* the first of its children; its next sibling */
    shared_offset previous;    /* its sibling, or for a first child its parent */
};

static inline struct timed *timed_at(shared_offset entry)
{
    return shared_at(entry);
}

static inline uint64_t time_queue_first_ns(shared_offset queue)
{
    return queue ? timed_at(queue)->ns : NEVER;
}

void time_queue_add(shared_offset *queue, shared_offset entry, uint64_t ns);
void time_queue_remove(shared_offset *queue, shared_offset entry);

#endif
