/* Groups. None of these calls communicates. */
#include "api/comm_arguments.h"
#include "api_calls.h"

#include <stdlib.h>

int api_group_size(MPI_Group group, int *size)
{
    struct group *members;
    TRY(RESOLVE(group, KIND_GROUP, &members));
    *size = members->size;
    return MPI_SUCCESS;
}

int api_group_rank(MPI_Group group, int *rank)
{
    struct group *members;
    TRY(RESOLVE(group, KIND_GROUP, &members));
    *rank = members->rank;
    return MPI_SUCCESS;
}

int api_group_free(MPI_Group *group)
{
    struct object *object;
    TRY(RESOLVE(*group, KIND_GROUP, &object));
    object_withdraw(object);
    *group = MPI_GROUP_NULL;
    return MPI_SUCCESS;
}

static int resolve_pair(MPI_Group group1, MPI_Group group2, struct group *pair[2])
{
    TRY(RESOLVE(group1, KIND_GROUP, &pair[0]));
    return RESOLVE(group2, KIND_GROUP, &pair[1]);
}

int api_group_translate_ranks(MPI_Group group1, int n, const int ranks1[], MPI_Group group2,
                              int ranks2[])
{
    struct group *pair[2];
    TRY(resolve_pair(group1, group2, pair));
    TRY(check_length(n, "n"));
    TRY(check_array(ranks1, n, "ranks1"));
    TRY(check_array(ranks2, n, "ranks2"));
    for (int i = 0; i < n; i++) {
        int rank = ranks1[i];
        if (rank != MPI_PROC_NULL && (rank < 0 || rank >= pair[0]->size))
            return fail(MPI_ERR_RANK, "ranks1[%d] is %d, but group1 has %d ranks, numbered from 0",
                        i, rank_as_passed(rank), pair[0]->size);
        ranks2[i] = rank == MPI_PROC_NULL ? rank : group_rank_of(pair[1], pair[0]->ids[rank]);
    }
    return MPI_SUCCESS;
}

int api_group_compare(MPI_Group group1, MPI_Group group2, int *result)
{
    struct group *pair[2];
    TRY(resolve_pair(group1, group2, pair));
    *result = group_compare(pair[0], pair[1]);
    return MPI_SUCCESS;
}

int api_group_union(MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    struct group *pair[2];
    TRY(resolve_pair(group1, group2, pair));
    *newgroup = hand_over_group(group_union(pair[0], pair[1]));
    return MPI_SUCCESS;
}

int api_group_intersection(MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    struct group *pair[2];
    TRY(resolve_pair(group1, group2, pair));
    *newgroup = hand_over_group(group_filter(pair[0], pair[1], true));
    return MPI_SUCCESS;
}

int api_group_difference(MPI_Group group1, MPI_Group group2, MPI_Group *newgroup)
{
    struct group *pair[2];
    TRY(resolve_pair(group1, group2, pair));
    *newgroup = hand_over_group(group_filter(pair[0], pair[1], false));
    return MPI_SUCCESS;
}

/* The ranks that a list or its ranges have named so far. None may be named twice. */
struct selection {
    struct group *group;
    int count;
    int *ranks;
    int *named_by; /* for each rank: 1 + the position in the argument that named it, or 0 */
};

static int select_rank(struct selection *selection, int rank, const char *argument, int position)
{
    if (rank < 0 || rank >= selection->group->size)
        return fail(MPI_ERR_RANK, "%s[%d] names rank %d, but group has %d ranks, numbered from 0",
                    argument, position, rank, selection->group->size);
    if (selection->named_by[rank])
        return fail(MPI_ERR_RANK, "%s[%d] and %s[%d] both name rank %d, but none may be repeated",
                    argument, selection->named_by[rank] - 1, argument, position, rank);
    selection->named_by[rank] = position + 1;
    selection->ranks[selection->count++] = rank;
    return MPI_SUCCESS;
}

static int select_range(struct selection *selection, const int range[3], int position)
{
    int first = range[0], last = range[1], stride = range[2];
    if (stride == 0 || (stride > 0 ? first > last : first < last))
        return fail(MPI_ERR_ARG,
                    "ranges[%d] is {%d, %d, %d}, but the stride must not be 0, and must lead from "
                    "the first rank towards the last",
                    position, first, last, stride);
    for (int64_t rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride)
        TRY(select_rank(selection, (int)rank, "ranges", position));
    return MPI_SUCCESS;
}

static void invert(struct selection *selection)
{
    selection->count = 0;
    for (int rank = 0; rank < selection->group->size; rank++)
        if (!selection->named_by[rank])
            selection->ranks[selection->count++] = rank;
}

/* One of `ranks` and `ranges` has `n` items, and the other is null. */
static int make_subgroup(MPI_Group group, int n, const int *ranks, int (*ranges)[3], bool exclude,
                         MPI_Group *newgroup)
{
    struct selection selection = {0};
    TRY(RESOLVE(group, KIND_GROUP, &selection.group));
    TRY(check_length(n, "n"));
    selection.ranks = allocate(selection.group->size, 2 * sizeof(int));
    selection.named_by = selection.ranks + selection.group->size;
    int error = MPI_SUCCESS;
    for (int i = 0; i < n && !error; i++)
        error = ranks ? select_rank(&selection, ranks[i], "ranks", i)
                      : select_range(&selection, ranges[i], i);
    if (exclude)
        invert(&selection);
    if (!error)
        *newgroup =
            hand_over_group(group_select(selection.group, selection.ranks, selection.count));
    free(selection.ranks);
    return error;
}

int api_group_incl(MPI_Group group, int n, const int ranks[], MPI_Group *newgroup)
{
    TRY(check_array(ranks, n, "ranks"));
    return make_subgroup(group, n, ranks, NULL, false, newgroup);
}

int api_group_excl(MPI_Group group, int n, const int ranks[], MPI_Group *newgroup)
{
    TRY(check_array(ranks, n, "ranks"));
    return make_subgroup(group, n, ranks, NULL, true, newgroup);
}

int api_group_range_incl(MPI_Group group, int n, int ranges[][3], MPI_Group *newgroup)
{
    TRY(check_array(ranges, n, "ranges"));
    return make_subgroup(group, n, NULL, ranges, false, newgroup);
}

int api_group_range_excl(MPI_Group group, int n, int ranges[][3], MPI_Group *newgroup)
{
    TRY(check_array(ranges, n, "ranges"));
    return make_subgroup(group, n, NULL, ranges, true, newgroup);
}
