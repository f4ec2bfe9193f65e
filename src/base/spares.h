/* A few freed blocks of one size, kept to save malloc and free on a hot path. Needs the library's
 * lock. */
#ifndef CHALK_BASE_SPARES_H
#define CHALK_BASE_SPARES_H

#include "src/base/support.h"
#include "src/base/threads.h"

#include <stdlib.h>

struct spares {
    size_t block_bytes;
    int count;
    void *blocks[64];
};

/* At exit, so that a leak checker shows none of ours; but not while a thread may be using them. */
static inline void free_spares(struct spares *spares)
{
    if (!threads_multiple || !library_lock_try())
        return;
    while (spares->count)
        free(spares->blocks[--spares->count]);
    library_lock_release();
}

#define DEFINE_SPARES(name, bytes)                                                                 \
    static struct spares name = {.block_bytes = (bytes)};                                          \
    __attribute__((destructor)) static void free_##name(void)                                      \
    {                                                                                              \
        free_spares(&(name));                                                                      \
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
