/* A world's deeds are in two doubly linked lists, one for each tenure, under the job's lock. */
#include "src/shm/estate.h"

#include <string.h>

struct deed {
    shared_offset next, previous, world, block;
    size_t bytes;
    enum tenure tenure;
};

static struct deed *deed_at(shared_offset deed)
{
    return shared_at(deed);
}

shared_offset estate_add(shared_offset world, shared_offset block, size_t bytes, enum tenure tenure)
{
    struct world *owner = shared_at(world);
    shared_offset deed = owner->number ? shared_allocate(sizeof(struct deed)) : 0;
    if (!deed)
        return 0;
    spin_lock(&job->lock);
    shared_offset *list = &owner->estate[tenure];
    *deed_at(deed) = (struct deed){*list, 0, world, block, bytes, tenure};
    if (*list)
        deed_at(*list)->previous = deed;
    *list = deed;
    spin_unlock(&job->lock);
    return deed;
}

shared_offset estate_add_text(shared_offset world, const char *text)
{
    size_t bytes = strlen(text) + 1;
    shared_offset copy = shared_allocate(bytes);
    if (copy) {
        memcpy(shared_at(copy), text, bytes);
        estate_add(world, copy, bytes, UNTIL_FORGOTTEN);
    }
    return copy;
}

void estate_remove(shared_offset deed)
{
    if (!deed)
        return;
    spin_lock(&job->lock);
    const struct deed *gone = deed_at(deed);
    struct world *owner = shared_at(gone->world);
    *(gone->previous ? &deed_at(gone->previous)->next : &owner->estate[gone->tenure]) = gone->next;
    if (gone->next)
        deed_at(gone->next)->previous = gone->previous;
    spin_unlock(&job->lock);
    shared_free(deed, sizeof *gone);
}

void estate_settle(struct world *world, enum tenure tenure)
{
    for (shared_offset deed; (deed = world->estate[tenure]); estate_remove(deed))
        shared_free(deed_at(deed)->block, deed_at(deed)->bytes);
}
