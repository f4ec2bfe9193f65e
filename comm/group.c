/* Groups, and the set operations on them. None takes more than n log n steps. */
#include "comm/group.h"

#include "src/shm/job.h"

#include <stdlib.h>
#include <string.h>

static struct group empty_group = {.rank = MPI_UNDEFINED, .consecutive = true};

static void destroy_group(struct object *object)
{
    struct group *group = (struct group *)object;
    free(group->processes);
    free(group->ranks_by_process);
    object_release(group->session);
}

static struct pool group_pool = {
    .kind = KIND_GROUP, .size = sizeof(struct group), .destroy = destroy_group};

void groups_init(void)
{
    if (!empty_group.object.handle)
        object_predefine(&empty_group.object, KIND_GROUP, MPI_GROUP_EMPTY, "MPI_GROUP_EMPTY");
}

struct group *group_adopt(int *processes, int size, struct object *session)
{
    if (size == 0) {
        free(processes);
        return group_retain(&empty_group);
    }
    struct group *group = object_new_internal(&group_pool);
    group->size = size;
    group->processes = processes;
    group->session = session;
    object_retain(session);
    group->rank = MPI_UNDEFINED;
    group->consecutive = true;
    for (int rank = 0; rank < size; rank++) {
        if (processes[rank] == self->index)
            group->rank = rank;
        group->consecutive &= processes[rank] == processes[0] + rank;
    }
    return group;
}

struct group *group_of_run(int first, int size, struct object *session)
{
    int *processes = allocate(size, sizeof *processes);
    for (int rank = 0; rank < size; rank++)
        processes[rank] = first + rank;
    return group_adopt(processes, size, session);
}

struct group *group_select(struct group *group, const int *ranks, int count)
{
    int in_place = 0;
    while (in_place < count && ranks[in_place] == in_place)
        in_place++;
    if (in_place == group->size)
        return group_retain(group);

    int *processes = allocate(count, sizeof *processes);
    for (int i = 0; i < count; i++)
        processes[i] = group->processes[ranks[i]];
    return group_adopt(processes, count, group->session);
}

/* Writes the members of `from` that are in `other`, or that are not. Returns how many. */
static int sift(const struct group *from, struct group *other, bool in_other, int *processes)
{
    int count = 0;
    for (int rank = 0; rank < from->size; rank++)
        if ((group_rank_of(other, from->processes[rank]) != MPI_UNDEFINED) == in_other)
            processes[count++] = from->processes[rank];
    return count;
}

struct group *group_union(struct group *first, struct group *second)
{
    if (first->size == 0)
        return group_retain(second);
    int *processes = allocate(first->size + second->size, sizeof *processes);
    memcpy(processes, first->processes, first->size * sizeof *processes);
    int added = sift(second, first, false, processes + first->size);
    return group_adopt(processes, first->size + added, first->session);
}

struct group *group_filter(struct group *first, struct group *second, bool in_second)
{
    int *processes = allocate(first->size, sizeof *processes);
    return group_adopt(processes, sift(first, second, in_second, processes), first->session);
}

static int compare_processes(const void *left, const void *right, void *group)
{
    const int *processes = ((const struct group *)group)->processes;
    return processes[*(const int *)left] - processes[*(const int *)right];
}

static const int *sorted_ranks(struct group *group)
{
    if (!group->ranks_by_process) {
        int *ranks = allocate(group->size, sizeof *ranks);
        bool ascending = true;
        for (int rank = 1; rank < group->size; rank++) {
            ranks[rank] = rank;
            ascending &= group->processes[rank - 1] < group->processes[rank];
        }
        if (!ascending)
            qsort_r(ranks, group->size, sizeof *ranks, compare_processes, group);
        group->ranks_by_process = ranks;
    }
    return group->ranks_by_process;
}

int group_rank_of(struct group *group, int process)
{
    if (group->size == 0)
        return MPI_UNDEFINED;
    if (group->consecutive) {
        int rank = process - group->processes[0];
        return rank >= 0 && rank < group->size ? rank : MPI_UNDEFINED;
    }
    const int *ranks = sorted_ranks(group);
    int low = 0, high = group->size - 1;
    while (low < high) {
        int middle = (low + high) / 2;
        if (group->processes[ranks[middle]] < process)
            low = middle + 1;
        else
            high = middle;
    }
    return group->processes[ranks[low]] == process ? ranks[low] : MPI_UNDEFINED;
}

int group_find_stranger(const struct group *part, struct group *whole)
{
    for (int rank = 0; part != whole && rank < part->size; rank++)
        if (group_rank_of(whole, part->processes[rank]) == MPI_UNDEFINED)
            return rank;
    return MPI_UNDEFINED;
}

int group_compare(struct group *first, struct group *second)
{
    if (first->size != second->size)
        return MPI_UNEQUAL;
    if (first == second || !memcmp(first->processes, second->processes, first->size * sizeof(int)))
        return MPI_IDENT;
    return group_find_stranger(first, second) == MPI_UNDEFINED ? MPI_SIMILAR : MPI_UNEQUAL;
}
