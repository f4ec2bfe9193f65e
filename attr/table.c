/* The hash table of attributes, by object and key, with chaining. See table.h. */
#include "attr/table.h"

#include <stdlib.h>

#define MIN_BUCKETS 16

static struct attribute *first_buckets[MIN_BUCKETS];
static struct attribute **buckets = first_buckets;
static size_t bucket_count = MIN_BUCKETS; /* a power of two */
static size_t attribute_count;

static struct attribute **bucket_of(const struct object *object, int key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = ((uintptr_t)object * golden_ratio + (unsigned)key) * golden_ratio;
    return &buckets[hash >> (64 - __builtin_ctzl(bucket_count))];
}

static void resize(size_t count)
{
    struct attribute **old = buckets;
    size_t old_count = bucket_count;
    buckets = count == MIN_BUCKETS ? first_buckets : allocate(count, sizeof *buckets);
    bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        while (old[i]) {
            struct attribute *attribute = old[i];
            old[i] = attribute->next_in_bucket;
            /* At the end, so that the newer of two with one key stays in front. */
            struct attribute **link = bucket_of(attribute->object, attribute->key);
            while (*link)
                link = &(*link)->next_in_bucket;
            *link = attribute;
            attribute->next_in_bucket = NULL;
        }
    }
    if (old != first_buckets)
        free(old);
}

void attr_table_add(struct object *object, const struct attribute *attribute)
{
    if (++attribute_count > bucket_count)
        resize(2 * bucket_count);
    struct attribute *added = duplicate(attribute, 1, sizeof *added);
    added->object = object;
    added->newer = NULL;
    added->older = object->attributes;
    if (added->older)
        added->older->newer = added;
    object->attributes = added;

    struct attribute **bucket = bucket_of(object, added->key);
    added->next_in_bucket = *bucket;
    *bucket = added;
}

void attr_table_remove(struct attribute *attribute)
{
    ASSERT(attribute->newer || attribute->object->attributes == attribute);
    if (attribute->newer)
        attribute->newer->older = attribute->older;
    else
        attribute->object->attributes = attribute->older;
    if (attribute->older)
        attribute->older->newer = attribute->newer;

    struct attribute **link = bucket_of(attribute->object, attribute->key);
    while (*link != attribute)
        link = &(*link)->next_in_bucket;
    *link = attribute->next_in_bucket;
    free(attribute);
    if (--attribute_count < bucket_count / 4 && bucket_count > MIN_BUCKETS)
        resize(bucket_count / 2);
}

struct attribute *attr_table_find(const struct object *object, int key)
{
    struct attribute *attribute = *bucket_of(object, key);
    while (attribute && (attribute->key != key || attribute->object != object))
        attribute = attribute->next_in_bucket;
    return attribute;
}
