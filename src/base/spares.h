/* A few freed blocks of one size, kept to save malloc and free on a hot path. Needs the library's
 * lock. */
#ifndef CHALK_BASE_SPARES_H
#define CHALK_BASE_SPARES_H

#include "src/base/call.h"

#include <stdlib.h>

struct spares {
    size_t block_bytes;
    int count;
    void *blocks[64];
};

/* They are freed in the end, so that a leak checker shows none of ours. */
#define DEFINE_SPARES(name, bytes)                                                                 \
    static struct spares name = {.block_bytes = (bytes)};                                          \
    __attribute__((destructor)) static void free_##name(void)                                      \
    {                                                                                              \
        while ((name).count && !this_thread.call)                                                  \
            free((name).blocks[--(name).count]);                                                   \
    }

/* Not cleared. */
static inline void *spare_take(struct spares *spares)
{
    return LIKELY(spares->count) ? spares->blocks[--spares->count]
                                 : allocate(1, spares->block_bytes);
}

static inline void spare_give_back(struct spares *spares, void *block)
{
    if (LIKELY(spares->count < (int)LENGTH(spares->blocks)))
        spares->blocks[spares->count++] = block;
    else
        free(block);
}

#endif
