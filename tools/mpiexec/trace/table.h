/* Arrays that grow, and tables that give equal things equal numbers. */
#ifndef CHALK_MPIEXEC_TABLE_H
#define CHALK_MPIEXEC_TABLE_H

#include "src/base/support.h"

#include <stdlib.h>

#define ARRAY_OF(type)                                                                             \
    struct {                                                                                       \
        type *at;                                                                                  \
        int count;                                                                                 \
    }

/* Evaluates `array` more than once. */
#define PUSH(array, ...)                                                                           \
    ((array).at = make_room((array).at, (array).count, sizeof *(array).at),                        \
     (array).at[(array).count] = (__VA_ARGS__), (array).count++)

#define SORT(array, compare)                                                                       \
    ((array).count ? qsort((array).at, (size_t)(array).count, sizeof *(array).at, (compare))       \
                   : (void)0)

/* For a comparison of `first` with `second`. */
#define ORDER_BY(field)                                                                            \
    do {                                                                                           \
        if (first->field != second->field)                                                         \
            return first->field < second->field ? -1 : 1;                                          \
    } while (0)

/* A binary search: moves `low` to the first `index` below `high` that passes the test. */
#define SEARCH(low, high, index, test)                                                             \
    for (int above = (high); (low) < above;) {                                                     \
        int(index) = (low) + (above - (low)) / 2;                                                  \
        if (test)                                                                                  \
            above = (index);                                                                       \
        else                                                                                       \
            (low) = (index) + 1;                                                                   \
    }

/* So many times -1, to free. */
int *allocate_indexes(int count);

void *make_room(void *items, int count, size_t item_bytes) __attribute__((returns_nonnull));

struct table_slot {
    const void *bytes;
    size_t size;
    int number;
};

struct table {
    void *tree;
    ARRAY_OF(struct table_slot *) entries;
};

/* Numbers count from 0, in the order of first appearance. The table keeps a copy of the bytes. */
int table_number(struct table *table, const void *bytes, size_t size);

#endif
