/* The memory that an operation uses: whether two such overlap, and whether one has changed. */
#ifndef CHALK_CHECK_FOOTPRINT_H
#define CHALK_CHECK_FOOTPRINT_H

#include "src/type/type.h"

/* A zeroed one is empty. */
struct footprint {
    struct buffer *buffers; /* their types are retained */
    int count;
    uintptr_t start, end; /* all of it lies between these */
    struct run *runs; /* in order of address; listed only once bounds do not settle a question */
    size_t run_count;
};

/* False if the buffer is empty. */
bool footprint_add(struct footprint *footprint, const struct buffer *buffer);
void footprint_clear(struct footprint *footprint);

/* Only the first million runs of each count. */
bool footprints_overlap(struct footprint *first, struct footprint *second);
bool footprint_overlaps_itself(struct footprint *footprint);
bool footprint_meets(struct footprint *footprint, uintptr_t start, size_t bytes);

uint64_t footprint_checksum(const struct footprint *footprint);

/* What a checksum becomes when this buffer is added. */
uint64_t checksum_with(uint64_t sum, const struct buffer *buffer);

/* A checksum of only its first and last few bytes. */
uint64_t footprint_glance(const struct footprint *footprint);

#endif
