/* Copying into and out of payloads, which pass between cores. Only speed depends on the choice. */
#ifndef CHALK_SHM_COPY_H
#define CHALK_SHM_COPY_H

#include <stdbool.h>
#include <stddef.h>

/* A shorter copy never goes past the cache. */
#define LONG_COPY 4096

/* With ordinary loads and stores. */
void copy_through_cache(void *to, const void *from, size_t bytes);

/* With stores that go straight to memory, and so need not fetch the lines that they overwrite. */
void copy_past_cache(void *to, const void *from, size_t bytes);

/* For another core to read: whichever of the two has been quicker of late. */
void copy_for_other_core(void *to, const void *from, size_t bytes);
bool next_copy_goes_past_cache(void);

#endif
