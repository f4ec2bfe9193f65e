/* A hash table that can find a block by any address in it.
 *
 * Memory is divided into cells of 256 bytes, again into cells of 16 times that, and so on. A block
 * is listed under the smallest cell that is as large as it and in which it starts. So at each
 * level, only an address's own cell and the one before can list its block.
 */
#include "tools/mpiexec/allocator/records.h"

#include <sys/mman.h>

#define LEVELS 9
#define BUCKETS (1 << 21)
#define POOL_BYTES (1 << 16)

static struct block_record *buckets[BUCKETS], *spares;
static int levels_used;

static size_t cell_bytes(int level)
{
    return (size_t)256 << 4 * level;
}

/* Neighbouring cells get neighbouring buckets, so a small heap touches few pages. */
static struct block_record **bucket_of(uintptr_t address, int level)
{
    return &buckets[(address / cell_bytes(level) + (size_t)level * (BUCKETS / LEVELS)) % BUCKETS];
}

static int level_of(size_t bytes)
{
    int level = 0;
    while (level < LEVELS - 1 && bytes > cell_bytes(level))
        level++;
    return level;
}

static void push(struct block_record **list, struct block_record *record)
{
    record->next = *list;
    *list = record;
}

void record_add(struct block_record record)
{
    if (!spares) {
        struct block_record *pool =
            mmap(NULL, POOL_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pool == MAP_FAILED)
            return;
        for (size_t i = 0; i < POOL_BYTES / sizeof *pool; i++)
            push(&spares, &pool[i]);
    }
    struct block_record *kept = spares;
    spares = kept->next;
    *kept = record;
    int level = level_of(record.bytes);
    levels_used = MAX(levels_used, level + 1);
    push(bucket_of(record.start, level), kept);
}

void record_remove(struct block_record *record)
{
    struct block_record **link = bucket_of(record->start, level_of(record->bytes));
    while (*link != record)
        link = &(*link)->next;
    *link = record->next;
    push(&spares, record);
}

struct block_record *record_starting_at(uintptr_t start)
{
    for (int level = 0; level < levels_used; level++)
        for (struct block_record *record = *bucket_of(start, level); record; record = record->next)
            if (record->start == start)
                return record;
    return NULL;
}

struct block_record *record_holding(uintptr_t address)
{
    for (int level = 0; level < levels_used; level++) {
        for (size_t back = 0; back < 2; back++) {
            struct block_record *record = *bucket_of(address - back * cell_bytes(level), level);
            for (; record; record = record->next)
                if (address - record->start < MAX(record->bytes, 1))
                    return record;
        }
    }
    return NULL;
}
