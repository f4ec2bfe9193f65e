/* Each process's stacks of empty cells, and the depots between processes. */
#include "src/shm/cell.h"

#include "src/shm/job.h"

#include <string.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

#define LARGEST_BATCH 16

/* Cells go to and from a depot in batches, to make its lock rare. A process keeps two batches. */
static const int batch_cells[CELL_CLASSES] = {LARGEST_BATCH, LARGEST_BATCH, LARGEST_BATCH, 8, 4, 2};

/* Lies in the payload of its own first cell. */
struct batch {
    shared_offset next;
    shared_offset cells[LARGEST_BATCH];
};

static struct cell_stack {
    int count;
    shared_offset cells[2 * LARGEST_BATCH];
} stacks[CELL_CLASSES];

static struct batch *batch_in(shared_offset cell)
{
    return (struct batch *)((struct cell *)shared_at(cell))->payload;
}

static size_t cell_bytes(int class)
{
    return sizeof(struct cell) + cell_class_bytes(class);
}

/* Enough for a stream that fills an inbox, and for every rank's share of a collective. */
static size_t depot_capacity(void)
{
    return INBOX_SLOTS + 2 * LARGEST_BATCH * (size_t)load_acquire32(&job->live_count);
}

static shared_offset take_from_depot(int class)
{
    struct cell_depot *depot = &job->depots[class];
    spin_lock(&depot->lock);
    shared_offset first = depot->batches;
    if (first) {
        ASSERT(depot->cell_count >= (size_t)batch_cells[class]);
        depot->batches = batch_in(first)->next;
        depot->cell_count -= (size_t)batch_cells[class];
    }
    spin_unlock(&depot->lock);
    if (!first)
        return shared_allocate(cell_bytes(class));

    struct cell_stack *stack = &stacks[class];
    stack->count = batch_cells[class];
    memcpy(stack->cells, batch_in(first)->cells, (size_t)stack->count * sizeof first);
    return stack->cells[--stack->count];
}

shared_offset cell_take(size_t bytes)
{
    int class = cell_class(bytes);
    struct cell_stack *stack = &stacks[class];
    return LIKELY(stack->count) ? stack->cells[--stack->count] : take_from_depot(class);
}

static void move_oldest_to_depot(int class)
{
    struct cell_stack *stack = &stacks[class];
    size_t batch_bytes = (size_t)batch_cells[class] * sizeof(shared_offset);
    shared_offset first = stack->cells[0];
    struct batch *batch = batch_in(first);
    memcpy(batch->cells, stack->cells, batch_bytes);
    stack->count -= batch_cells[class];
    memcpy(stack->cells, stack->cells + batch_cells[class], batch_bytes);

    struct cell_depot *depot = &job->depots[class];
    spin_lock(&depot->lock);
    bool has_room = depot->cell_count < depot_capacity();
    if (has_room) {
        batch->next = depot->batches;
        depot->batches = first;
        depot->cell_count += (size_t)batch_cells[class];
    }
    spin_unlock(&depot->lock);
    /* The first cell holds the list, so it goes last. */
    for (int i = batch_cells[class]; !has_room && i-- > 0;)
        shared_free(batch->cells[i], cell_bytes(class));
}

void cell_give_back(shared_offset cell, size_t bytes)
{
    int class = cell_class(bytes);
    struct cell_stack *stack = &stacks[class];
    if (UNLIKELY(stack->count == 2 * batch_cells[class]))
        move_oldest_to_depot(class);
    stack->cells[stack->count++] = cell;
}

void cell_free_stacks(void)
{
    for (int class = 0; class < CELL_CLASSES; class ++)
        while (stacks[class].count)
            shared_free(stacks[class].cells[--stacks[class].count], cell_bytes(class));
}

/* memcpy would use "rep movsb". On AMD's cores that crawls at some alignments, and leaves a copy of
 * each line with its writer, where a plain load moves the line and halves the time of a stream. */
#ifdef __x86_64__
__attribute__((target("avx2"))) static void copy_lines(char *to, const char *from, size_t bytes)
{
    typedef char half_line __attribute__((vector_size(CACHE_LINE / 2), aligned(1), may_alias));
    size_t done = 0;
    for (; done + CACHE_LINE <= bytes; done += CACHE_LINE) {
        const half_line *line = (const half_line *)(from + done);
        half_line low = line[0], high = line[1];
        ((half_line *)(to + done))[0] = low;
        ((half_line *)(to + done))[1] = high;
    }
    memcpy(to + done, from + done, bytes - done);
}
#endif

void cell_copy(void *to, const void *from, size_t bytes)
{
#ifdef __x86_64__
    if (bytes > 2048 && __builtin_cpu_supports("avx2")) {
        copy_lines(to, from, bytes);
        return;
    }
#endif
    memcpy(to, from, bytes);
}

void copy_past_cache(void *to, const void *from, size_t bytes)
{
    size_t done = 0;
#ifdef __x86_64__
    done = MIN(-(uintptr_t)to % CACHE_LINE, bytes);
    memcpy(to, from, done);
    for (; done + CACHE_LINE <= bytes; done += CACHE_LINE) {
        const __m128i *source = (const __m128i *)((const char *)from + done);
#pragma GCC unroll 4
        for (size_t i = 0; i < CACHE_LINE / sizeof *source; i++)
            _mm_stream_si128((__m128i *)((char *)to + done) + i, _mm_loadu_si128(source + i));
    }
    _mm_sfence(); /* such stores are not ordered before later ones by themselves */
#endif
    memcpy((char *)to + done, (const char *)from + done, bytes - done);
}
