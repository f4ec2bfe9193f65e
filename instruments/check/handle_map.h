/* A pointer for each of some objects, found by the index in the object's handle. */
#ifndef CHALK_CHECK_HANDLE_MAP_H
#define CHALK_CHECK_HANDLE_MAP_H

#include "src/base/object.h"

#include <string.h>

/* A zeroed one is empty. */
struct handle_map {
    struct handle_pair {
        const void *handle;
        void *value;
    } * pairs;
    size_t count;
};

static inline void *handle_map_find(const struct handle_map *map, const struct object *object)
{
    size_t index = (uintptr_t)object->handle & HANDLE_INDEX_MASK;
    return index < map->count && map->pairs[index].handle == object->handle
               ? map->pairs[index].value
               : NULL;
}

/* Returns what was in the place, which may be that of an object that has ended since. */
static inline void *handle_map_replace(struct handle_map *map, const struct object *object,
                                       void *value)
{
    size_t index = (uintptr_t)object->handle & HANDLE_INDEX_MASK;
    if (index >= map->count) {
        map->pairs = reallocate(map->pairs, 2 * index, sizeof *map->pairs);
        memset(map->pairs + map->count, 0, (2 * index - map->count) * sizeof *map->pairs);
        map->count = 2 * index;
    }
    void *earlier = map->pairs[index].value;
    map->pairs[index] = (struct handle_pair){object->handle, value};
    return earlier;
}

#endif
