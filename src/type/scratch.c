/* The latest large buffers are kept for the next reduction. malloc would hand their pages back to
 * the system, and faulting them in again takes several times as long as the reduction. */
#include "src/type/scratch.h"

#include "src/base/spares.h"

#include <inttypes.h>
#include <string.h>

#define MOST_KEPT ((size_t)16 << 20)

/* The oldest first. */
DEFINE_SPARES(kept, 0)
static size_t kept_bytes;

static struct scratch *take_kept(int place)
{
    struct scratch *scratch = kept.blocks[place];
    memmove(&kept.blocks[place], &kept.blocks[place + 1], (--kept.count - place) * sizeof(void *));
    kept_bytes -= scratch->bytes;
    return scratch;
}

static struct scratch *take(size_t bytes)
{
    for (int place = kept.count; bytes >= LARGE_SCRATCH && place-- > 0;) {
        const struct scratch *scratch = kept.blocks[place];
        if (bytes <= scratch->bytes && bytes >= scratch->bytes / 2)
            return take_kept(place);
    }
    struct scratch *scratch = malloc(sizeof *scratch + bytes);
    if (scratch)
        scratch->bytes = bytes;
    return scratch;
}

int scratch_add(struct scratch **list, struct buffer *buffer, MPI_Count count, struct type *type)
{
    *buffer = (struct buffer){NULL, count, type};
    MPI_Count lowest;
    MPI_Count span = buffer_span(buffer, &lowest);

    /* A user's operator sees this memory: it expects an aligned base, and may assign whole
     * structs, with their padding. */
    size_t padding = MIN(type->extent, 4096) > 0 ? MIN(type->extent, 4096) : 0;
    size_t lead = ROUND_UP(padding, sizeof(max_align_t)) + (size_t)lowest % sizeof(max_align_t);
    struct scratch *scratch = span < 0 ? NULL : take(lead + span + padding);
    if (!scratch)
        return fail(MPI_ERR_NO_MEM, "there is no memory for a copy of %" PRId64 " items of %s",
                    count, object_label(&type->object));
    buffer->base = (char *)((uintptr_t)scratch->memory + lead - (uintptr_t)lowest);
    scratch->next = *list;
    *list = scratch;
    return MPI_SUCCESS;
}

void scratch_free(struct scratch *list)
{
    for (struct scratch *scratch; (scratch = list);) {
        list = scratch->next;
        if (scratch->bytes < LARGE_SCRATCH || scratch->bytes > MOST_KEPT) {
            free(scratch);
            continue;
        }
        kept_bytes += scratch->bytes;
        while (kept.count == LENGTH(kept.blocks) || (kept.count && kept_bytes > MOST_KEPT))
            free(take_kept(0));
        kept.blocks[kept.count++] = scratch;
    }
}

size_t scratch_bytes(const struct scratch *list)
{
    size_t bytes = 0;
    for (; list; list = list->next)
        bytes += list->bytes;
    return bytes;
}
