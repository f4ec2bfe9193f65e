/* Groups, and the set operations on them. None takes more than n log n steps. */
#include "comm/group.h"

#include "src/shm/job.h"

#include <stdlib.h>
#include <string.h>

static struct group empty_group = {.rank = MPI_UNDEFINED, .consecutive = true};

static void destroy_group(struct object *object)
{
    struct group *group = (struct group *)object;
    if (group->processes != group->ids)
        free(group->processes);
    free(group->ids);
    free(group->ranks_by_id);
    object_release(group->session);
}

static struct pool group_pool = {
    .kind = KIND_GROUP, .size = sizeof(struct group), .destroy = destroy_group};

void groups_init(void)
{
    if (!empty_group.object.handle)
        object_predefine(&empty_group.object, KIND_GROUP, MPI_GROUP_EMPTY, "MPI_GROUP_EMPTY");
}

struct group *group_adopt(int *ids, int size, struct object *session)
{
    if (size == 0) {
        free(ids);
        return group_retain(&empty_group);
    }
    struct group *group = object_new_internal(&group_pool);
    group->size = size;
    group->ids = group->processes = ids;
    group->session = session;
    object_retain(session);
    group->rank = MPI_UNDEFINED;
    group->consecutive = true;
    int own_id = id_of(self);
    for (int rank = 0; rank < size; rank++) {
        if (ids[rank] == own_id)
            group->rank = rank;
        if (ids[rank] >= MAX_PROCESSES && group->processes == ids)
            group->processes = duplicate(ids, size, sizeof *ids);
        group->processes[rank] = index_of_id(ids[rank]);
        group->consecutive &= ids[rank] == ids[0] + rank;
    }
    return group;
}

struct group *group_of_run(int first, int size, struct object *session)
{
    int *ids = allocate(size, sizeof *ids);
    for (int rank = 0; rank < size; rank++)
        ids[rank] = first + rank;
    return group_adopt(ids, size, session);
}

struct group *group_select(struct group *group, const int *ranks, int count)
{
    ASSERT(count <= group->size); /* since no rank repeats */
    int in_place = 0;
    while (in_place < count && ranks[in_place] == in_place)
        in_place++;
    if (in_place == group->size)
        return group_retain(group);

    int *ids = allocate(count, sizeof *ids);
    for (int i = 0; i < count; i++)
        ids[i] = group->ids[ranks[i]];
    return group_adopt(ids, count, group->session);
}

/* Writes the members of `from` that are in `other`, or that are not. Returns how many. */
static int sift(const struct group *from, struct group *other, bool in_other, int *ids)
{
    int count = 0;
    for (int rank = 0; rank < from->size; rank++)
        if ((group_rank_of(other, from->ids[rank]) != MPI_UNDEFINED) == in_other)
            ids[count++] = from->ids[rank];
    return count;
}

struct group *group_union(struct group *first, struct group *second)
{
    if (first->size == 0)
        return group_retain(second);
    int *ids = allocate(first->size + second->size, sizeof *ids);
    memcpy(ids, first->ids, first->size * sizeof *ids);
    int added = sift(second, first, false, ids + first->size);
    return group_adopt(ids, first->size + added, first->session);
}

struct group *group_filter(struct group *first, struct group *second, bool in_second)
{
    int *ids = allocate(first->size, sizeof *ids);
    return group_adopt(ids, sift(first, second, in_second, ids), first->session);
}

static int compare_ids(const void *left, const void *right, void *group)
{
    const int *ids = ((const struct group *)group)->ids;
    return ids[*(const int *)left] - ids[*(const int *)right];
}

static const int *sorted_ranks(struct group *group)
{
    if (!group->ranks_by_id) {
        int *ranks = allocate(group->size, sizeof *ranks);
        bool ascending = true;
        for (int rank = 1; rank < group->size; rank++) {
            ranks[rank] = rank;
            ascending &= group->ids[rank - 1] < group->ids[rank];
        }
        if (!ascending)
            qsort_r(ranks, group->size, sizeof *ranks, compare_ids, group);
        group->ranks_by_id = ranks;
    }
    return group->ranks_by_id;
}

int group_rank_of(struct group *group, int id)
{
    if (group->size == 0)
        return MPI_UNDEFINED;
    if (group->consecutive) {
        int rank = id - group->ids[0];
        return rank >= 0 && rank < group->size ? rank : MPI_UNDEFINED;
    }
    const int *ranks = sorted_ranks(group);
    int low = 0, high = group->size - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (group->ids[ranks[middle]] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return group->ids[ranks[low]] == id ? ranks[low] : MPI_UNDEFINED;
}

int group_find_stranger(const struct group *part, struct group *whole)
{
    for (int rank = 0; part != whole && rank < part->size; rank++)
        if (group_rank_of(whole, part->ids[rank]) == MPI_UNDEFINED)
            return rank;
    return MPI_UNDEFINED;
}

int group_compare(struct group *first, struct group *second)
{
    if (first->size != second->size)
        return MPI_UNEQUAL;
    if (first == second || !memcmp(first->ids, second->ids, first->size * sizeof(int)))
        return MPI_IDENT;
    return group_find_stranger(first, second) == MPI_UNDEFINED ? MPI_SIMILAR : MPI_UNEQUAL;
}
