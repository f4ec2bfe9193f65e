/* glibc keeps each block's size in the word before it, and the next block follows at once. So the
 * sizes lead through the heap to its end, unless a write past a block has replaced one. */
#include "instruments/report/overrun.h"

#include "instruments/report/finding.h"
#include "instruments/report/python.h"
#include "src/base/settings.h"
#include "src/p2p/history.h"

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#define WORD sizeof(size_t)
#define GRAIN (2 * WORD) /* of sizes; the bits below it are flags */
#define SMALLEST_BLOCK (2 * GRAIN)
#define OTHER_HEAP_FLAGS 14
#define BLOCKS_WALKED 2000000 /* mpiexec does not wait long for an answer */

static char *first_block;

/* Early, so that few free blocks lie before this one, where the walk does not see them. */
__attribute__((constructor(101))) static void mark_heap(void)
{
    /* Other allocators, and those of sanitizers, round differently. */
    first_block = malloc(1);
    if (!first_block || malloc_usable_size(first_block) != SMALLEST_BLOCK - WORD ||
        (uintptr_t)sbrk(0) - (uintptr_t)first_block > UINT32_MAX) {
        free(first_block);
        first_block = NULL;
    }
}

struct block {
    uintptr_t start, end;
};

/* Zeroed if the heap is sound, or is not all malloc's. */
static struct block find_overrun_block(void)
{
    uintptr_t end = (uintptr_t)sbrk(0);
    struct block sound = {0};
    uintptr_t at = (uintptr_t)first_block;
    for (int i = 0; i < BLOCKS_WALKED && at && at < end; i++) {
        size_t word = ((const size_t *)at)[-1], size = word & -GRAIN;
        /* So malloc fences off what somebody else has taken with sbrk. */
        if (word == GRAIN + 1)
            break;
        if (size < SMALLEST_BLOCK || size > end - at + GRAIN || word & OTHER_HEAP_FLAGS)
            return sound;
        sound = (struct block){at, at + size - WORD};
        at += size;
    }
    return (struct block){0};
}

bool heap_is_damaged(void)
{
    return find_overrun_block().start;
}

void explain_overrun(struct finding *finding)
{
    struct block block = find_overrun_block();
    const struct filled_buffer *culprit = NULL;
    for (size_t i = 0; i < LENGTH(history.filled); i++) {
        uintptr_t base = (uintptr_t)history.filled[i].base;
        if (base >= block.start && base < block.end && history.filled[i].bytes > block.end - base)
            culprit = &history.filled[i];
    }
    finding->advice[0] = '\0';
    APPEND(finding->explanation,
           "%sThe heap of %s is damaged: ", finding->explanation[0] ? " " : "", own_name().text);
    if (culprit) {
        finding_mention(finding, THIS_PROCESS, culprit->site, "the buffer is too small for %s",
                        site_info(culprit->site)->name);
        APPEND(
            finding->explanation,
            "%s (%s) was given a buffer for %zu bytes, in a block that has room for at most %zu.",
            site_info(culprit->site)->name, place_phrase(self->index, culprit->site).text,
            culprit->bytes, block.end - (uintptr_t)culprit->base);
        APPEND(finding->advice, "Allocate as much as the count and the datatype describe.%s",
               settings.check ? "" : " With mpiexec --check, this is found before it does harm.");
    } else {
        APPEND(finding->explanation, "something has written past a block of at most %zu bytes.",
               block.end - block.start);
        if (!python_is_running)
            APPEND(finding->advice,
                   "%sCompiling with -fsanitize=address finds the program's own bad accesses.",
                   settings.check ? "" : "If that is an MPI buffer, mpiexec --check names it. ");
    }
}
