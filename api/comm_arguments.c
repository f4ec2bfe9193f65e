/* Checks and results that the calls on groups and communicators share. */
#include "api/comm_arguments.h"

#include "src/base/errhandler.h"

int resolve_intracomm(MPI_Comm handle, const char *argument, struct comm **comm)
{
    TRY(RESOLVE(handle, KIND_COMM, comm));
    if (comm_is_inter(*comm))
        return fail(MPI_ERR_COMM,
                    "%s is an intercommunicator, but this call needs an intracommunicator",
                    argument);
    return MPI_SUCCESS;
}

int resolve_intercomm(MPI_Comm handle, const char *argument, struct comm **comm)
{
    TRY(RESOLVE(handle, KIND_COMM, comm));
    if (!comm_is_inter(*comm))
        return fail(MPI_ERR_COMM,
                    "%s is an intracommunicator, but this call needs an intercommunicator",
                    argument);
    return MPI_SUCCESS;
}

int check_member(int rank, const char *argument, const struct group *group, const char *whose,
                 int error_class)
{
    if (group->size == 0)
        return fail(error_class, "%s is %d, but %s is empty", argument, rank_as_passed(rank),
                    whose);
    if (rank < 0 || rank >= group->size)
        return fail(error_class, "%s is %d, but the ranks of %s are 0 to %d", argument,
                    rank_as_passed(rank), whose, group->size - 1);
    return MPI_SUCCESS;
}

int check_members(const int *ranks, int count, const char *argument, int size, const char *whose)
{
    TRY(check_array(ranks, count, argument));
    for (int i = 0; i < count; i++)
        if (ranks[i] < 0 || ranks[i] >= size)
            return fail(MPI_ERR_RANK, "%s[%d] is %d, but %s has %d ranks, numbered from 0",
                        argument, i, ranks[i], whose, size);
    return MPI_SUCCESS;
}

int resolve_remote_leader(int rank, const struct group *peers, const char *whose,
                          struct group *local, int *process)
{
    TRY(check_member(rank, "remote_leader", peers, whose, MPI_ERR_RANK));
    *process = peers->processes[rank];
    int twin = group_rank_of(local, peers->ids[rank]);
    if (twin != MPI_UNDEFINED)
        return fail(MPI_ERR_RANK,
                    "remote_leader is %d, which is rank %d of the local group, but must be the "
                    "other group's leader, by its rank in %s",
                    rank, twin, whose);
    return MPI_SUCCESS;
}

int check_length(int length, const char *argument)
{
    if (length < 0)
        return fail(MPI_ERR_ARG, "%s is %d, but must be 0 or more", argument, length);
    return MPI_SUCCESS;
}

static void *hand_over(struct object *object)
{
    /* A group may be far older than the user's first handle to it. */
    if (object->handles == 0)
        object->created = current_site();
    void *handle = object_publish(object);
    object_release(object);
    return handle;
}

MPI_Comm hand_over_comm(struct comm *comm, struct object *errhandler)
{
    if (!comm)
        return MPI_COMM_NULL;
    errhandler_set(&comm->object, errhandler);
    return hand_over(&comm->object);
}

MPI_Group hand_over_group(struct group *group)
{
    return hand_over(&group->object);
}
