/* A pairing heap: a tree in which no entry is earlier than its parent. */
#include "instruments/simulation/time_queue.h"

/* Joins two trees, of which the second may be empty. The later root becomes a child. */
static shared_offset meld(shared_offset first, shared_offset second)
{
    if (!second)
        return first;
    struct timed *root = timed_at(first), *child = timed_at(second);
    if (child->ns != root->ns ? child->ns < root->ns : child->order < root->order)
        return meld(second, first);
    child->previous = first;
    if ((child->next = root->child))
        timed_at(child->next)->previous = second;
    root->child = second;
    return first;
}

/* Melding in pairs first is what keeps the tree shallow. */
static shared_offset meld_siblings(shared_offset first)
{
    shared_offset pairs = 0, whole = 0;
    while (first) {
        shared_offset second = timed_at(first)->next, rest = second ? timed_at(second)->next : 0;
        shared_offset pair = meld(first, second);
        timed_at(pair)->next = pairs;
        pairs = pair;
        first = rest;
    }
    while (pairs) {
        shared_offset pair = pairs;
        pairs = timed_at(pair)->next;
        whole = meld(pair, whole);
    }
    return whole;
}

void time_queue_add(shared_offset *queue, shared_offset entry, uint64_t ns)
{
    timed_at(entry)->ns = ns;
    timed_at(entry)->child = 0;
    *queue = meld(entry, *queue);
}

void time_queue_remove(shared_offset *queue, shared_offset entry)
{
    const struct timed *leaving = timed_at(entry);
    shared_offset children = meld_siblings(leaving->child);
    if (entry == *queue) {
        *queue = children;
        return;
    }
    struct timed *before = timed_at(leaving->previous);
    *(before->child == entry ? &before->child : &before->next) = leaving->next;
    if (leaving->next)
        timed_at(leaving->next)->previous = leaving->previous;
    *queue = meld(*queue, children);
}
