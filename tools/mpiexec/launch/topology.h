/* What hwloc knows of the part of the machine that mpiexec may run on. */
#ifndef CHALK_MPIEXEC_LAUNCH_TOPOLOGY_H
#define CHALK_MPIEXEC_LAUNCH_TOPOLOGY_H

#include <hwloc.h>

/* Loads it at the first call. Null, with errno set, if hwloc cannot read this machine. */
hwloc_topology_t machine_topology(void);

hwloc_bitmap_t new_bitmap(void);

/* Puts the sizes of the caches into the job's record, once. That takes milliseconds, so it is left
 * until the job has run for a while. */
void topology_tell_cache_sizes(void);

#endif
