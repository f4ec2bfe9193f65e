/* Builds loop programs, always in their simplest form: the form decides the speed of copying. */
#include "src/type/loop.h"

#include <stdlib.h>

struct loop loop_repeat(const struct loop *body, MPI_Count count, MPI_Count stride)
{
    if (count == 0 || body->size == 0)
        return (struct loop){.kind = LOOP_RUN};
    if (count == 1)
        return *body;

    struct loop loop = *body;
    loop.size *= count;
    if (body->kind == LOOP_RUN) {
        if (stride != body->size) {
            loop.kind = LOOP_STRIDED;
            loop.count = count;
            loop.stride = stride;
            loop.length = body->size;
        }
        return loop;
    }
    /* If each pass starts just where the body's own loop would go on, the two are one loop. */
    bool regular = body->kind == LOOP_STRIDED || body->kind == LOOP_REPEAT;
    if (regular && stride == (__int128)body->count * body->stride) {
        loop.count *= count;
        return loop;
    }
    return (struct loop){
        .kind = LOOP_REPEAT, .size = loop.size, .count = count, .stride = stride, .body = body};
}

/* Joins runs that touch, and numbers the packed bytes. Returns how many parts are left. */
static MPI_Count merge_runs(struct loop *parts, MPI_Count count)
{
    MPI_Count kept = 1;
    parts[0].start = 0;
    for (MPI_Count i = 1; i < count; i++) {
        struct loop *last = &parts[kept - 1];
        if (last->kind == LOOP_RUN && parts[i].kind == LOOP_RUN &&
            last->offset + last->size == parts[i].offset) {
            last->size += parts[i].size;
        } else {
            parts[kept] = parts[i];
            parts[kept++].start = last->start + last->size;
        }
    }
    return kept;
}

/* For two or more parts that are all runs. */
static struct loop list_runs(const struct loop *runs, MPI_Count count, void **memory)
{
    MPI_Count stride = runs[1].offset - runs[0].offset;
    bool same_length = true, same_stride = true;
    for (MPI_Count i = 1; i < count; i++) {
        same_length &= runs[i].size == runs[0].size;
        same_stride &= runs[i].offset - runs[i - 1].offset == stride;
    }
    if (same_length && same_stride)
        return loop_repeat(&runs[0], count, stride);

    MPI_Count size = runs[count - 1].start + runs[count - 1].size;
    struct table_entry *table = *memory = allocate(count + 1, sizeof *table);
    for (MPI_Count i = 0; i < count; i++)
        table[i] = (struct table_entry){runs[i].offset, runs[i].start};
    table[count].start = size;
    return (struct loop){.kind = LOOP_TABLE,
                         .size = size,
                         .count = count,
                         .length = same_length ? runs[0].size : 0,
                         .table = table};
}

struct loop loop_sequence(struct loop *parts, MPI_Count count, void **memory)
{
    *memory = NULL;
    if (count > 1)
        count = merge_runs(parts, count);
    bool all_runs = true;
    for (MPI_Count i = 0; i < count; i++)
        all_runs &= parts[i].kind == LOOP_RUN;

    struct loop loop = {.kind = LOOP_RUN};
    if (count == 1) {
        loop = parts[0];
    } else if (count > 1 && all_runs) {
        loop = list_runs(parts, count, memory);
    } else if (count > 1) {
        parts = *memory = reallocate(parts, count, sizeof *parts);
        return (struct loop){.kind = LOOP_SEQUENCE,
                             .size = parts[count - 1].start + parts[count - 1].size,
                             .count = count,
                             .parts = parts};
    }
    free(parts);
    return loop;
}
