/* Starting a new world, and the intercommunicator between it and its parents.
 *
 * The parents' group lies in the world's record, so neither side waits for the other.
 */
#ifndef CHALK_COMM_SPAWN_H
#define CHALK_COMM_SPAWN_H

#include "comm/intercomm.h"
#include "src/shm/spawn.h"

/* The root's part. Gives a shared_group with the `total` children, or with the error. */
shared_offset spawn_children(const struct group *parents, const struct spawn_program *programs,
                             int program_count, int total);

/* MPI_COMM_NULL if this process was not spawned, or has freed that communicator. */
MPI_Comm parent_handle(void);

#endif
