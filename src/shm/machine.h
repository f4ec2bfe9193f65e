/* How much of the machine this process may use, containers' limits included. */
#ifndef CHALK_SHM_MACHINE_H
#define CHALK_SHM_MACHINE_H

#include <stdbool.h>
#include <stddef.h>

/* By affinity mask and CPU quota; at least 1. */
int machine_cores(void);

size_t machine_available_memory(void);

/* If not, the first touch of a page may be SIGBUS although memory is available. */
bool machine_overcommits(void);

#endif
