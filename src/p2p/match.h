/* The two queues of matching: the posted queue has receives that wait for a message, and the
 * unexpected queue has messages that wait for a receive. A search gives the oldest entry that
 * matches, which is why messages do not overtake. It takes constant time on average.
 *
 * Entries start in a plain list, which is all that traffic in order ever needs. Those that a search
 * had to walk far past move to a hash index, so no entry is walked past more than a few times.
 */
#ifndef CHALK_P2P_MATCH_H
#define CHALK_P2P_MATCH_H

#include "mpi.h"
#include "src/base/support.h"

/* In a receive, source and tag may be wildcards. */
struct envelope {
    uint64_t context;
    int source, tag;
};

struct match_entry {
    struct link link;
    struct envelope envelope;
    struct index_record *indexed; /* where it is in the index, or null */
};

struct match_queue {
    struct link indexed; /* oldest first, and all older than the recent ones */
    struct link recent;
    uint64_t length;
    bool holds_receives;
    uint64_t records; /* ever made */
    size_t bin_count, bucket_count;
    struct bin **buckets;
};

extern struct match_queue posted_queue, unexpected_queue;

static inline bool envelopes_match(const struct envelope *receive, const struct envelope *message)
{
    return receive->context == message->context &&
           (receive->source == message->source || receive->source == MPI_ANY_SOURCE) &&
           (receive->tag == message->tag || receive->tag == MPI_ANY_TAG);
}

static inline void match_append(struct match_queue *queue, struct match_entry *entry)
{
    entry->indexed = NULL;
    queue->length++;
    list_append(&queue->recent, &entry->link);
}

/* Null if nothing matches. The entry stays in the queue. */
struct match_entry *match_find(struct match_queue *queue, const struct envelope *envelope);

void match_unindex(struct match_queue *queue, struct match_entry *entry);

static inline void match_remove(struct match_queue *queue, struct match_entry *entry)
{
    queue->length--;
    list_remove(&entry->link);
    if (UNLIKELY(entry->indexed))
        match_unindex(queue, entry);
}

/* Walks a whole queue, oldest first. Start with `after` null; null ends it. */
struct match_entry *match_next(const struct match_queue *queue, const struct match_entry *after);

#endif
