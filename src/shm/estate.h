/* What a spawned world leaves behind in the shared heap.
 *
 * A process's private memory goes back when it ends, freed or not. So that shared memory does too,
 * a block that only one world needs gets a deed, and mpiexec frees the blocks whose deeds are left.
 * The first world needs none: the heap ends with it.
 */
#ifndef CHALK_SHM_ESTATE_H
#define CHALK_SHM_ESTATE_H

#include "src/shm/job.h"

enum tenure {
    UNTIL_END,       /* of the world's last process */
    UNTIL_FORGOTTEN, /* reports may need it, until another world takes this one's places */
};

/* Returns the deed; 0 for the first world, or if shared memory is short. */
shared_offset estate_add(shared_offset world, shared_offset block, size_t bytes, enum tenure);

/* Copies a text that reports may need into the heap, with a deed. 0 if shared memory is short. */
shared_offset estate_add_text(shared_offset world, const char *text);

/* For a block that its owner frees itself. Accepts 0. */
void estate_remove(shared_offset deed);

/* For mpiexec, once all of the world's processes have ended. */
void estate_settle(struct world *world, enum tenure tenure);

#endif
