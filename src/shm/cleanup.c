/* A world has a doubly linked cleanup list for each cleanup_time, under the job's lock. */
#include "src/shm/cleanup.h"

#include <string.h>

struct cleanup_entry {
    shared_offset next, previous, world, block;
    size_t bytes;
    enum cleanup_time when;
};

static struct cleanup_entry *entry_at(shared_offset entry)
{
    return shared_at(entry);
}

shared_offset cleanup_add(shared_offset world, shared_offset block, size_t bytes,
                          enum cleanup_time when)
{
    struct world *owner = shared_at(world);
    shared_offset entry = owner->number ? shared_allocate(sizeof(struct cleanup_entry)) : 0;
    if (!entry)
        return 0;
    spin_lock(&job->lock);
    shared_offset *list = &owner->cleanup[when];
    *entry_at(entry) = (struct cleanup_entry){*list, 0, world, block, bytes, when};
    if (*list)
        entry_at(*list)->previous = entry;
    *list = entry;
    spin_unlock(&job->lock);
    return entry;
}

shared_offset cleanup_add_text(shared_offset world, const char *text)
{
    size_t bytes = strlen(text) + 1;
    shared_offset copy = shared_allocate(bytes);
    if (copy) {
        memcpy(shared_at(copy), text, bytes);
        cleanup_add(world, copy, bytes, ONCE_FORGOTTEN);
    }
    return copy;
}

void cleanup_remove(shared_offset entry)
{
    if (!entry)
        return;
    spin_lock(&job->lock);
    const struct cleanup_entry *gone = entry_at(entry);
    struct world *owner = shared_at(gone->world);
    shared_offset *link =
        gone->previous ? &entry_at(gone->previous)->next : &owner->cleanup[gone->when];
    ASSERT(*link == entry); /* not removed twice */
    *link = gone->next;
    if (gone->next)
        entry_at(gone->next)->previous = gone->previous;
    spin_unlock(&job->lock);
    shared_free(entry, sizeof *gone);
}

void cleanup_run(struct world *world, enum cleanup_time when)
{
    for (shared_offset entry; (entry = world->cleanup[when]); cleanup_remove(entry))
        shared_free(entry_at(entry)->block, entry_at(entry)->bytes);
}
