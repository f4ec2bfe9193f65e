/* Temporary buffers for a reduction's operands. Needs the library's lock. */
#ifndef CHALK_TYPE_SCRATCH_H
#define CHALK_TYPE_SCRATCH_H

#include "src/type/type.h"

/* From this size on, the system has to find pages for it. */
#define LARGE_SCRATCH ((size_t)16 * 1024)

struct scratch {
    struct scratch *next;
    size_t bytes;
    max_align_t memory[];
};

/* Makes `buffer` a temporary one of `count` items, whose memory joins `*list`. Fails with
 * MPI_ERR_NO_MEM. */
int scratch_add(struct scratch **list, struct buffer *buffer, MPI_Count count, struct type *type);
void scratch_free(struct scratch *list);

size_t scratch_bytes(const struct scratch *list);

#endif
