/* What a spawned world leaves behind in the shared heap.
 *
 * A process's private memory goes back when it ends, freed or not. So that shared memory does too,
 * a block that only one world needs is entered in that world's cleanup list, and mpiexec frees the
 * blocks that are still listed. The first world needs no list: the heap ends with it.
 */
#ifndef CHALK_SHM_CLEANUP_H
#define CHALK_SHM_CLEANUP_H

#include "src/shm/job.h"

enum cleanup_time {
    AT_WORLDS_END,  /* of the world's last process */
    ONCE_FORGOTTEN, /* reports may need it, until another world takes this one's places */
};

/* Returns the entry; 0 for the first world, or if shared memory is short. */
shared_offset cleanup_add(shared_offset world, shared_offset block, size_t bytes,
                          enum cleanup_time when);

/* Copies a text that reports may need into the heap, and lists it. 0 if shared memory is short. */
shared_offset cleanup_add_text(shared_offset world, const char *text);

/* Removes the entry of a block that its owner frees itself. Accepts 0. */
void cleanup_remove(shared_offset entry);

/* Frees the listed blocks. For mpiexec, once all of the world's processes have ended. */
void cleanup_run(struct world *world, enum cleanup_time when);

#endif
