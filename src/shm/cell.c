/* Each process's stacks of empty cells, and the depots between processes. */
#include "src/shm/cell.h"

#include "src/shm/job.h"

#include <string.h>

#define LARGEST_BATCH 16
#define OWN_DEPOT_BYTES ((size_t)1 << 20) /* for each class */
#define FAULT_AROUND_BYTES 65536
#define PREFETCHED_BYTES ((size_t)512)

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

/* Of the job's: enough for a stream that fills an inbox, and for each rank's part in a
 * collective. */
static size_t depot_capacity(void)
{
    return INBOX_SLOTS + LARGEST_BATCH * (size_t)load_acquire32(&job->live_count);
}

/* Moves a batch to the stack, which is empty. */
static bool take_batch(struct cell_depot *depot, int class)
{
    spin_lock(&depot->lock);
    shared_offset first = depot->batches;
    if (first) {
        ASSERT(depot->cell_count >= (size_t)batch_cells[class]);
        depot->batches = batch_in(first)->next;
        depot->cell_count -= (size_t)batch_cells[class];
    }
    spin_unlock(&depot->lock);
    if (!first)
        return false;
    stacks[class].count = batch_cells[class];
    memcpy(stacks[class].cells, batch_in(first)->cells, (size_t)batch_cells[class] * sizeof first);
    /* The cells may be new to this process. A load that faults maps the pages around it too, where
     * each store would fault for itself. */
    for (int i = 0; i < batch_cells[class]; i++)
        for (size_t at = 0; at <= cell_class_bytes(class); at += FAULT_AROUND_BYTES)
            (void)((volatile char *)cell_at(stacks[class].cells[i]))[at];
    return true;
}

shared_offset cell_take(size_t bytes, int emptier)
{
    int class = cell_class(bytes);
    struct cell_stack *stack = &stacks[class];
    if (UNLIKELY(!stack->count) && !take_batch(&process_at(emptier)->depots[class], class) &&
        !take_batch(&self->depots[class], class) && !take_batch(&job->depots[class], class))
        return shared_allocate(cell_bytes(class));
    /* A stream of short messages would wait for each cell in turn, whose lines its receiver has. */
    if (stack->count > 1) {
        char *next = cell_at(stack->cells[stack->count - 2])->payload;
        for (size_t i = 0; i < MIN(bytes, PREFETCHED_BYTES); i += CACHE_LINE)
            prefetch_for_writing(next + i);
    }
    return stack->cells[--stack->count];
}

static bool put_batch(struct cell_depot *depot, size_t capacity, shared_offset first, int class)
{
    spin_lock(&depot->lock);
    bool has_room = depot->cell_count < capacity;
    if (has_room) {
        batch_in(first)->next = depot->batches;
        depot->batches = first;
        depot->cell_count += (size_t)batch_cells[class];
    }
    spin_unlock(&depot->lock);
    return has_room;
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

    size_t own_capacity = MIN(INBOX_SLOTS, OWN_DEPOT_BYTES / cell_class_bytes(class));
    if (put_batch(&self->depots[class], own_capacity, first, class) ||
        put_batch(&job->depots[class], depot_capacity(), first, class))
        return;
    /* The first cell holds the list, so it goes last. */
    for (int i = batch_cells[class]; i-- > 0;)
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
        while (stacks[class].count || take_batch(&self->depots[class], class))
            shared_free(stacks[class].cells[--stacks[class].count], cell_bytes(class));
}
