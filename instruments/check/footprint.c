/* Bounds settle most questions of overlap. Columns of one grid interleave, and need their runs. */
#include "instruments/check/footprint.h"

#include "src/shm/memcheck.h"

#include <stdlib.h>
#include <string.h>

#define MOST_RUNS (1 << 20)
#define GLANCE_BYTES 256

bool footprint_add(struct footprint *footprint, const struct buffer *buffer)
{
    MPI_Count lowest,
        span = buffer->type && buffer_bytes(buffer) ? buffer_span(buffer, &lowest) : 0;
    if (span <= 0)
        return false;
    uintptr_t start = (uintptr_t)buffer->base + (uintptr_t)lowest;
    footprint->start = footprint->count ? MIN(footprint->start, start) : start;
    footprint->end = MAX(footprint->end, start + (uintptr_t)span);
    footprint->buffers =
        reallocate(footprint->buffers, (size_t)footprint->count + 1, sizeof *buffer);
    footprint->buffers[footprint->count++] = *buffer;
    object_retain(&buffer->type->object);
    free(footprint->runs);
    footprint->runs = NULL;
    return true;
}

void footprint_clear(struct footprint *footprint)
{
    for (int i = 0; i < footprint->count; i++)
        object_release(&footprint->buffers[i].type->object);
    free(footprint->buffers);
    free(footprint->runs);
    *footprint = (struct footprint){0};
}

/* ---- Overlap ---- */

static int compare_runs(const void *left, const void *right)
{
    MPI_Count first = ((const struct run *)left)->offset;
    MPI_Count second = ((const struct run *)right)->offset;
    return (first > second) - (first < second);
}

static MPI_Count end_of(const struct run *run)
{
    return run->offset + (MPI_Count)run->length;
}

static void list_runs(struct footprint *footprint)
{
    if (footprint->runs)
        return;
    size_t count = 0, capacity = 64;
    struct run *runs = reallocate(NULL, capacity, sizeof *runs);
    bool in_order = true;
    for (int i = 0; i < footprint->count; i++) {
        const struct buffer *buffer = &footprint->buffers[i];
        struct walk walk;
        walk_start(&walk, buffer, 0, buffer_bytes(buffer));
        for (struct run run; count < MOST_RUNS && walk_next(&walk, &run); runs[count++] = run) {
            if (count == capacity)
                runs = reallocate(runs, capacity *= 4, sizeof *runs);
            run.offset += (MPI_Count)(uintptr_t)buffer->base;
            in_order &= !count || runs[count - 1].offset <= run.offset;
        }
    }
    if (!in_order)
        qsort(runs, count, sizeof *runs, compare_runs);
    footprint->runs = runs;
    footprint->run_count = count;
}

bool footprints_overlap(struct footprint *first, struct footprint *second)
{
    if (first->start >= second->end || second->start >= first->end)
        return false;
    list_runs(first);
    list_runs(second);
    for (size_t i = 0, j = 0; i < first->run_count && j < second->run_count;) {
        if (end_of(&first->runs[i]) <= second->runs[j].offset)
            i++;
        else if (end_of(&second->runs[j]) <= first->runs[i].offset)
            j++;
        else
            return true;
    }
    return false;
}

bool footprint_overlaps_itself(struct footprint *footprint)
{
    if (footprint->count <= 1)
        return footprint->count && buffer_overlaps_itself(footprint->buffers);
    list_runs(footprint);
    for (size_t i = 1; i < footprint->run_count; i++)
        if (end_of(&footprint->runs[i - 1]) > footprint->runs[i].offset)
            return true;
    return false;
}

bool footprint_meets(struct footprint *footprint, uintptr_t start, size_t bytes)
{
    if (start >= footprint->end || start + bytes <= footprint->start)
        return false;
    list_runs(footprint);
    size_t low = 0, high = footprint->run_count; /* to the first run that starts after the bytes */
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)footprint->runs[middle].offset < start + bytes)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && (uintptr_t)end_of(&footprint->runs[low - 1]) > start;
}

/* ---- Checksums ---- */

static uint64_t mix(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return sum ^ sum >> 32;
}

static uint64_t add_range(uint64_t sum, const struct buffer *buffer, size_t from, size_t bytes)
{
    uint64_t words[512], lanes[4] = {sum}; /* four sums keep the multiplier busy */
    for (size_t end = from + bytes, piece; from < end; from += piece) {
        piece = MIN(end - from, sizeof words);
        size_t count = ROUND_UP(piece, sizeof lanes) / sizeof *words;
        memset(&words[count - LENGTH(lanes)], 0, sizeof lanes);
        buffer_pack(buffer, from, piece, words);
        memcheck_show(words, piece); /* a buffer may hold no values yet */
        for (size_t i = 0; i < count; i += LENGTH(lanes))
            for (size_t lane = 0; lane < LENGTH(lanes); lane++)
                lanes[lane] = mix(lanes[lane], words[i + lane]);
    }
    return mix(mix(mix(mix(0, lanes[0]), lanes[1]), lanes[2]), lanes[3]);
}

uint64_t checksum_with(uint64_t sum, const struct buffer *buffer)
{
    return buffer_bytes(buffer) ? add_range(sum, buffer, 0, buffer_bytes(buffer)) : sum;
}

uint64_t footprint_checksum(const struct footprint *footprint)
{
    uint64_t sum = 0;
    for (int i = 0; i < footprint->count; i++)
        sum = checksum_with(sum, &footprint->buffers[i]);
    return sum;
}

static size_t bytes_glanced_at(const struct buffer *buffer)
{
    return MIN(buffer_bytes(buffer), buffer->type->dense ? GLANCE_BYTES : GLANCE_BYTES / 8);
}

uint64_t footprint_glance(const struct footprint *footprint)
{
    if (!footprint->count)
        return 0;
    const struct buffer *first = footprint->buffers, *last = first + footprint->count - 1;
    uint64_t sum = add_range(0, first, 0, bytes_glanced_at(first));
    size_t tail = bytes_glanced_at(last);
    return first == last && tail == buffer_bytes(last)
               ? sum
               : add_range(sum, last, buffer_bytes(last) - tail, tail);
}
