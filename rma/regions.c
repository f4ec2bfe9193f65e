/* The tree of attached regions is a treap: a search tree by address, and a heap by a hash of the
 * address. That keeps it shallow whatever the order of attachments. */
#include "rma/regions.h"

struct node {
    struct region region;
    shared_offset below, above;
};

static struct node *node_at(shared_offset node)
{
    return shared_at(node);
}

static uint64_t priority(shared_offset node)
{
    uint64_t hash = node_at(node)->region.address * UINT64_C(0x9e3779b97f4a7c15);
    return (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

static shared_offset *link_towards(shared_offset parent, uint64_t address)
{
    struct node *node = node_at(parent);
    return address < node->region.address ? &node->below : &node->above;
}

/* The link to a node that overlaps the bytes, or else an empty link. */
static shared_offset *search(struct region_tree *tree, uint64_t address, size_t bytes)
{
    shared_offset *link = &tree->root;
    for (; *link; link = link_towards(*link, address)) {
        const struct region *region = &node_at(*link)->region;
        if (address - region->address < region->bytes || region->address - address < bytes)
            break;
    }
    return link;
}

bool regions_find(struct region_tree *tree, uint64_t address, size_t bytes, struct region *found)
{
    spin_lock(&tree->lock);
    shared_offset node = *search(tree, address, bytes);
    if (node)
        *found = node_at(node)->region;
    spin_unlock(&tree->lock);
    return node;
}

bool regions_add(struct region_tree *tree, const struct region *region)
{
    shared_offset added = shared_allocate(sizeof(struct node));
    if (!added)
        return false;
    node_at(added)->region = *region;

    spin_lock(&tree->lock);
    ASSERT(region->bytes > 0 && !*search(tree, region->address, region->bytes));
    shared_offset *link = &tree->root;
    while (*link && priority(*link) > priority(added))
        link = link_towards(*link, region->address);

    /* The subtree that stood here splits into the new node's two. */
    shared_offset rest = *link, *below = &node_at(added)->below, *above = &node_at(added)->above;
    *link = added;
    while (rest) {
        shared_offset **side = node_at(rest)->region.address < region->address ? &below : &above;
        **side = rest;
        *side = link_towards(rest, region->address);
        rest = **side;
    }
    *below = *above = 0;
    spin_unlock(&tree->lock);
    return true;
}

/* Frees the node at `link`, and puts the merger of its two subtrees there. */
static void cut_out(shared_offset *link)
{
    struct node gone = *node_at(*link);
    shared_free(*link, sizeof gone);
    while (gone.below && gone.above) {
        shared_offset *side =
            priority(gone.below) > priority(gone.above) ? &gone.below : &gone.above;
        *link = *side;
        link = link_towards(*side, gone.region.address);
        *side = *link;
    }
    *link = gone.below ? gone.below : gone.above;
}

bool regions_remove(struct region_tree *tree, uint64_t address)
{
    spin_lock(&tree->lock);
    shared_offset *link = search(tree, address, 1);
    bool found = *link && node_at(*link)->region.address == address;
    if (found)
        cut_out(link);
    spin_unlock(&tree->lock);
    return found;
}

void regions_clear(struct region_tree *tree)
{
    while (tree->root)
        cut_out(&tree->root);
}
