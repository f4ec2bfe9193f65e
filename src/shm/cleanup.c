/* A world's deeds are in two doubly linked lists, one for each cleanup_time, under the job's lock.
 */
#include "src/shm/cleanup.h"

#include <string.h>

struct cleanup {
    shared_offset next, previous, world, block;
    size_t bytes;
    enum cleanup_time cleanup_time;
};

static struct cleanup *cleanup_at(shared_offset cleanup)
{
    return shared_at(cleanup);
}

shared_offset cleanup_add(shared_offset world, shared_offset block, size_t bytes,
                          enum cleanup_time cleanup_time)
{
    struct world *owner = shared_at(world);
    shared_offset cleanup = owner->number ? shared_allocate(sizeof(struct cleanup)) : 0;
    if (!cleanup)
        return 0;
    spin_lock(&job->lock);
    shared_offset *list = &owner->cleanup[cleanup_time];
    *cleanup_at(cleanup) = (struct cleanup){*list, 0, world, block, bytes, cleanup_time};
    if (*list)
        cleanup_at(*list)->previous = cleanup;
    *list = cleanup;
    spin_unlock(&job->lock);
    return cleanup;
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

void cleanup_remove(shared_offset cleanup)
{
    if (!cleanup)
        return;
    spin_lock(&job->lock);
    const struct cleanup *gone = cleanup_at(cleanup);
    struct world *owner = shared_at(gone->world);
    *(gone->previous ? &cleanup_at(gone->previous)->next : &owner->cleanup[gone->cleanup_time]) =
        gone->next;
    if (gone->next)
        cleanup_at(gone->next)->previous = gone->previous;
    spin_unlock(&job->lock);
    shared_free(cleanup, sizeof *gone);
}

void cleanup_run(struct world *world, enum cleanup_time cleanup_time)
{
    for (shared_offset cleanup; (cleanup = world->cleanup[cleanup_time]); cleanup_remove(cleanup))
        shared_free(cleanup_at(cleanup)->block, cleanup_at(cleanup)->bytes);
}
