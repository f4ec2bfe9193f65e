/* Growing arrays, and numbering tables over tsearch. */
#include "tools/mpiexec/trace/table.h"

#include <search.h>
#include <string.h>

/* The capacity is always the next power of two. */
void *make_room(void *items, int count, size_t item_bytes)
{
    return count & (count - 1) ? items : reallocate(items, MAX(2 * (size_t)count, 1), item_bytes);
}

int *allocate_indexes(int count)
{
    return memset(allocate((size_t)count + 1, sizeof(int)), -1, (size_t)count * sizeof(int));
}

static int compare_entries(const void *left, const void *right)
{
    const struct table_slot *first = left, *second = right;
    if (first->size != second->size)
        return first->size < second->size ? -1 : 1;
    return memcmp(first->bytes, second->bytes, first->size);
}

int table_number(struct table *table, const void *bytes, size_t size)
{
    struct table_slot entry = {bytes, size, table->entries.count};
    struct table_slot **known = tfind(&entry, &table->tree, compare_entries);
    if (known)
        return (*known)->number;
    entry.bytes = duplicate(bytes, 1, size);
    struct table_slot *kept = duplicate(&entry, 1, sizeof entry);
    if (!tsearch(kept, &table->tree, compare_entries))
        die("out of memory");
    return PUSH(table->entries, kept);
}
