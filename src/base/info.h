/* Info objects: keys with string values, in the order that they were first set. */
#ifndef CHALK_BASE_INFO_H
#define CHALK_BASE_INFO_H

#include "src/base/object.h"

struct info_entry {
    char *key, *value;
};

struct info {
    struct object object;
    int count;
    struct info_entry *entries;
};

/* The library holds a new info's one reference; info_hand_over makes that the user's handle.
 * A null info reads as an empty one. */
struct info *info_new(void);
struct info *info_copy(const struct info *info);
MPI_Info info_hand_over(struct info *info);

const char *info_get(const struct info *info, const char *key); /* null if absent */
bool info_is_true(const struct info *info, const char *key);
void info_set(struct info *info, const char *key, const char *value);
bool info_delete(struct info *info, const char *key); /* false if absent */
void info_clear(struct info *info);

#endif
