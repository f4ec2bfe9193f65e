/* Searching the queues of matching.
 *
 * The index maps a pattern (an envelope, perhaps with wildcards) to a bin of entries, oldest
 * first. Four patterns match any one message. So a message lies in four bins and a receive looks
 * in one, while a receive lies in one bin and a message looks in four.
 */
#include "src/p2p/match.h"

#include <stdlib.h>

#define PATTERNS 4
#define LONGEST_WALK 16

struct bin {
    struct envelope pattern;
    struct link members;
    struct bin *next_in_bucket;
};

struct bin_entry {
    struct link link;
    struct match_entry *entry;
};

struct index_record {
    uint64_t age;
    struct bin_entry members[];
};

struct match_queue posted_queue = {.indexed = EMPTY_LIST(posted_queue.indexed),
                                   .recent = EMPTY_LIST(posted_queue.recent),
                                   .holds_receives = true};
struct match_queue unexpected_queue = {.indexed = EMPTY_LIST(unexpected_queue.indexed),
                                       .recent = EMPTY_LIST(unexpected_queue.recent)};

/* Pattern 0 is the envelope itself. */
static struct envelope pattern_of(const struct envelope *envelope, int which)
{
    return (struct envelope){.context = envelope->context,
                             .source = which & 1 ? MPI_ANY_SOURCE : envelope->source,
                             .tag = which & 2 ? MPI_ANY_TAG : envelope->tag};
}

static int bins_per_entry(const struct match_queue *queue)
{
    return queue->holds_receives ? 1 : PATTERNS;
}

/* Where the pattern's bin is linked in, or would be. */
static struct bin **bin_link(const struct match_queue *queue, const struct envelope *pattern)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = (pattern->context * golden_ratio + (uint32_t)pattern->source) * golden_ratio;
    /* Tags often count up, and then neighbouring buckets save cache misses. */
    hash = (hash >> 32) + (uint32_t)pattern->tag + ((uint32_t)pattern->tag >> 8) * golden_ratio;
    struct bin **link = &queue->buckets[hash & (queue->bucket_count - 1)];
    while (*link &&
           ((*link)->pattern.context != pattern->context ||
            (*link)->pattern.source != pattern->source || (*link)->pattern.tag != pattern->tag))
        link = &(*link)->next_in_bucket;
    return link;
}

static void grow_index(struct match_queue *queue)
{
    struct bin **old_buckets = queue->buckets;
    size_t old_count = queue->bucket_count;
    queue->bucket_count = MAX(2 * old_count, 64);
    queue->buckets = allocate(queue->bucket_count, sizeof(struct bin *));
    for (size_t i = 0; i < old_count; i++) {
        for (struct bin *bin = old_buckets[i], *next; bin; bin = next) {
            next = bin->next_in_bucket;
            bin->next_in_bucket = NULL;
            *bin_link(queue, &bin->pattern) = bin;
        }
    }
    free(old_buckets);
}

static void index_entry(struct match_queue *queue, struct match_entry *entry)
{
    ASSERT(!entry->indexed);
    int members = bins_per_entry(queue);
    list_remove(&entry->link);
    list_append(&queue->indexed, &entry->link);
    entry->indexed =
        allocate(1, sizeof(struct index_record) + (size_t)members * sizeof(struct bin_entry));
    entry->indexed->age = queue->records++;
    for (int which = 0; which < members; which++) {
        if (queue->bin_count == queue->bucket_count)
            grow_index(queue);
        struct envelope pattern = pattern_of(&entry->envelope, which);
        struct bin **link = bin_link(queue, &pattern);
        if (!*link) {
            *link = allocate(1, sizeof **link);
            (*link)->pattern = pattern;
            list_init(&(*link)->members);
            queue->bin_count++;
        }
        entry->indexed->members[which].entry = entry;
        list_append(&(*link)->members, &entry->indexed->members[which].link);
    }
}

void match_unindex(struct match_queue *queue, struct match_entry *entry)
{
    for (int which = 0; which < bins_per_entry(queue); which++) {
        struct link *member = &entry->indexed->members[which].link;
        list_remove(member);
        if (member->next != member->previous)
            continue;
        /* Only the bin's own head is left. */
        struct bin *bin = CONTAINER_OF(member->next, struct bin, members);
        *bin_link(queue, &bin->pattern) = bin->next_in_bucket;
        free(bin);
        queue->bin_count--;
    }
    free(entry->indexed);
    if (queue->bin_count == 0) {
        free(queue->buckets);
        queue->buckets = NULL;
        queue->bucket_count = 0;
    }
}

static struct match_entry *find_indexed(const struct match_queue *queue,
                                        const struct envelope *envelope)
{
    struct match_entry *oldest = NULL;
    for (int which = 0; which < (queue->holds_receives ? PATTERNS : 1); which++) {
        struct envelope pattern = pattern_of(envelope, which);
        const struct bin *bin = *bin_link(queue, &pattern);
        if (!bin)
            continue;
        struct match_entry *first = CONTAINER_OF(bin->members.next, struct bin_entry, link)->entry;
        if (!oldest || first->indexed->age < oldest->indexed->age)
            oldest = first;
    }
    return oldest;
}

struct match_entry *match_find(struct match_queue *queue, const struct envelope *envelope)
{
    struct match_entry *entry = UNLIKELY(queue->bin_count) ? find_indexed(queue, envelope) : NULL;
    if (entry)
        return entry;
    int walked = 0;
    for (struct link *link = queue->recent.next; link != &queue->recent; link = link->next) {
        entry = CONTAINER_OF(link, struct match_entry, link);
        if (queue->holds_receives ? envelopes_match(&entry->envelope, envelope)
                                  : envelopes_match(envelope, &entry->envelope))
            return entry;
        if (++walked > LONGEST_WALK)
            index_entry(queue, CONTAINER_OF(queue->recent.next, struct match_entry, link));
    }
    return NULL;
}

struct match_entry *match_next(const struct match_queue *queue, const struct match_entry *after)
{
    struct link *link = after ? after->link.next : queue->indexed.next;
    if (link == &queue->indexed)
        link = queue->recent.next;
    return link == &queue->recent ? NULL : CONTAINER_OF(link, struct match_entry, link);
}
