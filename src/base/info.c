/* Info objects. They hold a handful of keys, so a plain array serves. */
#include "src/base/info.h"

#include <stdlib.h>
#include <string.h>

void info_clear(struct info *info)
{
    for (int i = 0; i < info->count; i++) {
        free(info->entries[i].key);
        free(info->entries[i].value);
    }
    free(info->entries);
    info->entries = NULL;
    info->count = 0;
}

static void destroy_info(struct object *object)
{
    info_clear((struct info *)object);
}

static struct pool info_pool = {
    .kind = KIND_INFO, .size = sizeof(struct info), .destroy = destroy_info};

struct info *info_new(void)
{
    return object_new_internal(&info_pool);
}

struct info *info_copy(const struct info *info)
{
    struct info *copy = info_new();
    for (int i = 0; info && i < info->count; i++)
        info_set(copy, info->entries[i].key, info->entries[i].value);
    return copy;
}

MPI_Info info_hand_over(struct info *info)
{
    MPI_Info handle = object_publish(&info->object);
    object_release(&info->object);
    return handle;
}

static struct info_entry *find_entry(const struct info *info, const char *key)
{
    for (int i = 0; info && i < info->count; i++)
        if (strcmp(info->entries[i].key, key) == 0)
            return &info->entries[i];
    return NULL;
}

const char *info_get(const struct info *info, const char *key)
{
    const struct info_entry *entry = find_entry(info, key);
    return entry ? entry->value : NULL;
}

bool info_is_true(const struct info *info, const char *key)
{
    const char *value = info_get(info, key);
    return value && strcasecmp(value, "true") == 0;
}

void info_set(struct info *info, const char *key, const char *value)
{
    char *copy = format_string("%s", value);
    struct info_entry *entry = find_entry(info, key);
    if (!entry) {
        info->entries = reallocate(info->entries, (size_t)info->count + 1, sizeof *entry);
        entry = &info->entries[info->count++];
        *entry = (struct info_entry){.key = format_string("%s", key)};
    }
    free(entry->value);
    entry->value = copy;
}

bool info_delete(struct info *info, const char *key)
{
    struct info_entry *entry = find_entry(info, key);
    if (!entry)
        return false;
    free(entry->key);
    free(entry->value);
    info->count--;
    memmove(entry, entry + 1, (size_t)(info->entries + info->count - entry) * sizeof *entry);
    return true;
}
