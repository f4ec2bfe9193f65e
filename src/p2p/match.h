/* The two queues of matching: receives that wait for a message, and messages that wait for a
 * receive. A search gives the oldest entry that matches, in constant time on average.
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
    struct filing *filing; /* its places in the index, or null */
};

struct match_queue {
    struct link indexed; /* oldest first, and all older than the recent ones */
    struct link recent;
    bool holds_receives;
    uint64_t filings; /* ever made */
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

static inline bool match_queue_is_empty(const struct match_queue *queue)
{
    return list_is_empty(&queue->recent) && !queue->bin_count;
}

static inline void match_append(struct match_queue *queue, struct match_entry *entry)
{
    entry->filing = NULL;
    list_append(&queue->recent, &entry->link);
}

/* Null if nothing matches. The entry stays in the queue. */
struct match_entry *match_find(struct match_queue *queue, const struct envelope *envelope);

void match_unfile(struct match_queue *queue, struct match_entry *entry);

static inline void match_remove(struct match_queue *queue, struct match_entry *entry)
{
    list_remove(&entry->link);
    if (UNLIKELY(entry->filing))
        match_unfile(queue, entry);
}

/* Walks a whole queue, oldest first. Start with `after` null; null ends it. */
struct match_entry *match_next(const struct match_queue *queue, const struct match_entry *after);

#endif
