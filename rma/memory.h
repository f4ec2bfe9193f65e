/* The memory of MPI_Alloc_mem. It comes from the shared heap while that has room to spare, so that
 * a window over it is as fast as an allocated one, and from malloc after that. */
#ifndef CHALK_RMA_MEMORY_H
#define CHALK_RMA_MEMORY_H

#include "rma/regions.h"

/* `alignment` is a power of two. Fails with MPI_ERR_NO_MEM. */
int memory_allocate(size_t bytes, size_t alignment, void **base);

/* Fails with MPI_ERR_BASE unless memory_allocate gave `base`. */
int memory_free(void *base);

/* Describes any memory of this process, with its place in the shared heap if it has one. */
struct region memory_region(const void *base, size_t bytes);

#endif
