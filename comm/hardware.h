/* The parts of the machine that a process is confined to, and splitting a communicator by them.
 *
 * A process that may run on several cores, caches or packages is in none of them. Ranks are unbound
 * unless mpiexec is told otherwise, so most splits below the machine give null.
 */
#ifndef CHALK_COMM_HARDWARE_H
#define CHALK_COMM_HARDWARE_H

#include "comm/comm.h"

/* `info` may be null. MPI_COMM_TYPE_HW_UNGUIDED writes the kind of part that it chose into it. */
int comm_split_type(struct comm *parent, int split_type, int key, struct info *info,
                    struct comm **child);

/* A new info that says, for each kind of part, whether this process is confined to one. */
struct info *hardware_describe(void);

#endif
