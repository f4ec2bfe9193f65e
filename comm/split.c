/* Splitting a communicator, in one exchange.
 *
 * Every member shows the others its color, its key and fresh context ids. Each then works out its
 * own new group, which uses the ids of its rank 0.
 */
#include "comm/comm.h"

#include "src/shm/job.h"

#include <stdlib.h>

struct split_wish {
    uint64_t id;
    int color, key;
};

/* Ties go to the lower old rank. */
static int compare_keys(const void *left, const void *right, void *choices)
{
    int first = *(const int *)left, second = *(const int *)right;
    const struct split_wish *all = choices;
    if (all[first].key != all[second].key)
        return all[first].key < all[second].key ? -1 : 1;
    return first - second;
}

/* Learns the choices of the members of `old` through `team`. Gives those of our color as a group,
 * and lowers `*id` to that of its rank 0. */
static int gather_group(struct team *team, struct group *old, const struct split_wish *mine,
                        struct group **group, uint64_t *id)
{
    struct split_wish *all = allocate(old->size, sizeof *all + sizeof(int));
    int error = team_allgather(team, mine, sizeof *mine, all);
    if (!error) {
        int *ranks = (int *)(all + old->size), count = 0;
        bool sorted = true;
        for (int rank = 0; mine->color != MPI_UNDEFINED && rank < old->size; rank++) {
            if (all[rank].color != mine->color)
                continue;
            sorted &= count == 0 || all[ranks[count - 1]].key <= all[rank].key;
            ranks[count++] = rank;
        }
        if (!sorted)
            qsort_r(ranks, count, sizeof *ranks, compare_keys, all);
        if (count > 0)
            *id = MIN(*id, all[ranks[0]].id);
        *group = group_select(old, ranks, count);
    }
    free(all);
    return error;
}

int comm_split(struct comm *parent, int color, int key, struct comm **child)
{
    struct split_wish mine = {job_take_context_ids(1), color, key};
    struct group *group = NULL, *remote = NULL;
    uint64_t id = UINT64_MAX;
    *child = NULL;
    TRY(gather_group(comm_local_team(parent), parent->group, &mine, &group, &id));
    int error = MPI_SUCCESS;
    if (comm_is_inter(parent))
        error = gather_group(&parent->team, parent->remote, &mine, &remote, &id);
    if (!error && group->size > 0 && (!remote || remote->size > 0))
        *child = comm_new(group, remote, id);
    group_release(group);
    group_release(remote);
    return error;
}

/* Members may bring disjoint groups, so this is a split. It also shows whether they agree. */
int comm_create(struct comm *parent, struct group *group, struct comm **child)
{
    int color = MPI_UNDEFINED;
    if (group->rank != MPI_UNDEFINED)
        color = comm_is_inter(parent) ? 0 : group->processes[0];
    TRY(comm_split(parent, color, group->rank, child));
    if (*child && group_compare((*child)->group, group) != MPI_IDENT) {
        comm_release(*child);
        return fail(MPI_ERR_GROUP, "group is not the same on all of its members, but each of them "
                                   "must pass the same processes in the same order");
    }
    return MPI_SUCCESS;
}
