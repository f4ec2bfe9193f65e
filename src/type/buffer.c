/* The memory that a buffer's data spans: how much, and whether it overlaps. */
#include "src/type/type.h"

#include <stdlib.h>

#define OVERLAP_RUN_LIMIT (1 << 20)

MPI_Count buffer_span(const struct buffer *buffer, MPI_Count *lowest)
{
    const struct type *type = buffer->type;
    *lowest = 0;
    if (buffer->count == 0 || type->size == 0)
        return 0;
    __int128 last = (__int128)(buffer->count - 1) * type->extent;
    __int128 low = type->true_lb + MIN(last, 0);
    __int128 high = type->true_lb + type->true_extent + MAX(last, 0);
    if (low < INT64_MIN || high > INT64_MAX || high - low > INT64_MAX)
        return -1;
    *lowest = (MPI_Count)low;
    return (MPI_Count)(high - low);
}

static int by_offset(const void *left, const void *right)
{
    const struct run *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static bool runs_overlap(const struct buffer *buffer)
{
    struct run *runs = NULL;
    size_t count = 0, capacity = 0;
    struct walk walk;
    walk_start(&walk, buffer, 0, buffer_bytes(buffer));
    for (struct run run; count < OVERLAP_RUN_LIMIT && walk_next(&walk, &run);) {
        if (count == capacity) {
            capacity = 2 * capacity + LENGTH(walk.runs);
            runs = reallocate(runs, capacity, sizeof *runs);
        }
        runs[count++] = run;
    }
    if (count > 1)
        qsort(runs, count, sizeof *runs, by_offset);
    bool overlap = false;
    for (size_t i = 1; i < count && !overlap; i++)
        overlap = runs[i - 1].offset + (MPI_Count)runs[i - 1].length > runs[i].offset;
    free(runs);
    return overlap;
}

bool buffer_overlaps_itself(const struct buffer *buffer)
{
    struct type *type = buffer->type;
    bool items_apart = type->extent >= type->true_extent || type->extent <= -type->true_extent;
    struct buffer sample = {NULL, items_apart ? MIN(buffer->count, 1) : buffer->count, type};
    if (sample.count <= type->disjoint_count || (sample.count == 1 && type->ascending))
        return false;
    if (runs_overlap(&sample))
        return true;
    type->disjoint_count = sample.count;
    return false;
}
