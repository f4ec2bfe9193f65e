/* How much of the machine this process may use, containers' limits included. */
#ifndef CHALK_SHM_MACHINE_H
#define CHALK_SHM_MACHINE_H

#include <stddef.h>

/* By affinity mask and CPU quota; at least 1. */
int machine_cores(void);

size_t machine_available_memory(void);

#endif
