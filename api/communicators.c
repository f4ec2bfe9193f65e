/* Communicators: queries, names, hints, and the constructors that start from one communicator. */
#include "api/comm_arguments.h"
#include "api_calls.h"
#include "attr/attr.h"
#include "comm/hardware.h"
#include "comm/intercomm.h"
#include "src/p2p/send_buffer.h"

#include <stdio.h>

int api_comm_rank(MPI_Comm comm, int *rank)
{
    struct comm *object;
    TRY(RESOLVE(comm, KIND_COMM, &object));
    *rank = object->context.rank;
    return MPI_SUCCESS;
}

int api_comm_size(MPI_Comm comm, int *size)
{
    struct comm *object;
    TRY(RESOLVE(comm, KIND_COMM, &object));
    *size = object->group->size;
    return MPI_SUCCESS;
}

int api_comm_group(MPI_Comm comm, MPI_Group *group)
{
    struct comm *object;
    TRY(RESOLVE(comm, KIND_COMM, &object));
    *group = hand_over_group(group_retain(object->group));
    return MPI_SUCCESS;
}

int api_comm_test_inter(MPI_Comm comm, int *flag)
{
    struct comm *object;
    TRY(RESOLVE(comm, KIND_COMM, &object));
    *flag = comm_is_inter(object);
    return MPI_SUCCESS;
}

int api_comm_remote_size(MPI_Comm comm, int *size)
{
    struct comm *inter;
    TRY(resolve_intercomm(comm, "comm", &inter));
    *size = inter->remote->size;
    return MPI_SUCCESS;
}

int api_comm_remote_group(MPI_Comm comm, MPI_Group *group)
{
    struct comm *inter;
    TRY(resolve_intercomm(comm, "comm", &inter));
    *group = hand_over_group(group_retain(inter->remote));
    return MPI_SUCCESS;
}

int api_comm_compare(MPI_Comm comm1, MPI_Comm comm2, int *result)
{
    struct comm *first, *second;
    TRY(RESOLVE(comm1, KIND_COMM, &first));
    TRY(RESOLVE(comm2, KIND_COMM, &second));
    *result = comm_compare(first, second);
    return MPI_SUCCESS;
}

int api_comm_set_name(MPI_Comm comm, const char *comm_name)
{
    struct object *object;
    TRY(RESOLVE(comm, KIND_COMM, &object));
    object_set_name(object, comm_name);
    return MPI_SUCCESS;
}

int api_comm_get_name(MPI_Comm comm, char *comm_name, int *resultlen)
{
    const char *name = "MPI_COMM_NULL";
    if (comm != MPI_COMM_NULL) {
        struct object *object;
        TRY(RESOLVE(comm, KIND_COMM, &object));
        name = object->name ? object->name : "";
    }
    *resultlen = snprintf(comm_name, MPI_MAX_OBJECT_NAME, "%s", name);
    return MPI_SUCCESS;
}

int api_comm_set_info(MPI_Comm comm, MPI_Info info)
{
    struct comm *object;
    struct info *hints;
    TRY(RESOLVE(comm, KIND_COMM, &object));
    TRY(resolve_hints(info, &hints));
    comm_set_hints(object, hints);
    return MPI_SUCCESS;
}

int api_comm_get_info(MPI_Comm comm, MPI_Info *info_used)
{
    struct comm *object;
    TRY(RESOLVE(comm, KIND_COMM, &object));
    *info_used = info_hand_over(comm_get_hints(object));
    return MPI_SUCCESS;
}

/* Gives a new duplicate all that the standard says it inherits, and its handle. */
static int furnish_copy(struct comm *original, struct comm *copy, const struct info *hints,
                        MPI_Comm *newcomm)
{
    copy->topology = topology_retain(original->topology);
    if (hints)
        comm_set_hints(copy, hints);
    MPI_Comm handle = hand_over_comm(copy, original->object.errhandler);
    int error = attr_copy_all(&original->object, &copy->object);
    if (error)
        object_withdraw(&copy->object);
    *newcomm = error ? MPI_COMM_NULL : handle;
    return error;
}

int api_comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm)
{
    struct comm *original, *copy;
    struct info *hints;
    TRY(RESOLVE(comm, KIND_COMM, &original));
    TRY(resolve_hints(info, &hints));
    TRY(comm_dup_internal(original, &copy));
    return furnish_copy(original, copy, hints, newcomm);
}

int api_comm_dup(MPI_Comm comm, MPI_Comm *newcomm)
{
    return api_comm_dup_with_info(comm, MPI_INFO_NULL, newcomm);
}

int api_comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm, MPI_Request *request)
{
    struct comm *original, *copy;
    struct info *hints;
    TRY(RESOLVE(comm, KIND_COMM, &original));
    TRY(resolve_hints(info, &hints));
    struct request *started = comm_dup_start(original, &copy);
    int error = furnish_copy(original, copy, hints, newcomm);
    if (error)
        object_withdraw(&started->object);
    *request = error ? MPI_REQUEST_NULL : started->object.handle;
    return error;
}

int api_comm_idup(MPI_Comm comm, MPI_Comm *newcomm, MPI_Request *request)
{
    return api_comm_idup_with_info(comm, MPI_INFO_NULL, newcomm, request);
}

int api_comm_split(MPI_Comm comm, int color, int key, MPI_Comm *newcomm)
{
    struct comm *parent, *child;
    TRY(RESOLVE(comm, KIND_COMM, &parent));
    if (color < 0 && color != MPI_UNDEFINED)
        return fail(MPI_ERR_ARG, "color is %d, but must be 0 or more, or MPI_UNDEFINED", color);
    TRY(comm_split(parent, color, key, &child));
    *newcomm = hand_over_comm(child, parent->object.errhandler);
    return MPI_SUCCESS;
}

int api_comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm)
{
    struct comm *parent, *child;
    struct info *hints;
    TRY(RESOLVE(comm, KIND_COMM, &parent));
    TRY(resolve_hints(info, &hints));
    if (split_type != MPI_UNDEFINED &&
        (split_type < MPI_COMM_TYPE_SHARED || split_type > MPI_COMM_TYPE_RESOURCE_GUIDED))
        return fail(MPI_ERR_ARG,
                    "split_type is %d, but must be MPI_UNDEFINED, or MPI_COMM_TYPE_ with SHARED, "
                    "HW_GUIDED, HW_UNGUIDED or RESOURCE_GUIDED",
                    split_type);
    TRY(comm_split_type(parent, split_type, key, hints, &child));
    if (child)
        comm_set_hints(child, hints);
    *newcomm = hand_over_comm(child, parent->object.errhandler);
    return MPI_SUCCESS;
}

int api_get_hw_resource_info(MPI_Info *hw_info)
{
    *hw_info = info_hand_over(hardware_describe());
    return MPI_SUCCESS;
}

static int resolve_subgroup(MPI_Group handle, struct comm *parent, struct group **group)
{
    TRY(RESOLVE(handle, KIND_GROUP, group));
    int stranger = group_find_stranger(*group, parent->group);
    if (stranger != MPI_UNDEFINED)
        return fail(
            MPI_ERR_GROUP,
            "rank %d of group is not a member of %s, but group must be a subset of its group",
            stranger, object_label(&parent->object));
    return MPI_SUCCESS;
}

int api_comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *newcomm)
{
    struct comm *parent, *child;
    struct group *members;
    TRY(RESOLVE(comm, KIND_COMM, &parent));
    TRY(resolve_subgroup(group, parent, &members));
    TRY(comm_create(parent, members, &child));
    *newcomm = hand_over_comm(child, parent->object.errhandler);
    return MPI_SUCCESS;
}

static int check_meeting_tag(int tag)
{
    if (tag < 0)
        return fail(MPI_ERR_TAG, "tag is %d, but must be 0 or more, and no wildcard",
                    tag_as_passed(tag));
    return MPI_SUCCESS;
}

int api_comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *newcomm)
{
    struct comm *parent, *child = NULL;
    struct group *members;
    TRY(resolve_intracomm(comm, "comm", &parent));
    TRY(resolve_subgroup(group, parent, &members));
    TRY(check_meeting_tag(tag));
    struct setup_channel channel = channel_of_comm(parent, tag, WITHIN_GROUP);
    if (members->rank != MPI_UNDEFINED)
        TRY(comm_from_group(&channel, members, &child));
    *newcomm = hand_over_comm(child, parent->object.errhandler);
    return MPI_SUCCESS;
}

/* The leader's part of MPI_Intercomm_create: only there do these arguments mean anything. */
static int find_remote_leader(const struct comm *local, MPI_Comm peer_comm, int remote_leader,
                              int tag, struct setup_channel *channel, int *process)
{
    struct comm *peer;
    TRY(RESOLVE(peer_comm, KIND_COMM, &peer));
    TRY(check_meeting_tag(tag));
    *channel = channel_of_comm(peer, tag, BETWEEN_LEADERS);
    return resolve_remote_leader(remote_leader, peer->remote ? peer->remote : peer->group,
                                 "peer_comm", local->group, process);
}

int api_intercomm_create(MPI_Comm local_comm, int local_leader, MPI_Comm peer_comm,
                         int remote_leader, int tag, MPI_Comm *newintercomm)
{
    struct comm *local, *inter;
    TRY(resolve_intracomm(local_comm, "local_comm", &local));
    TRY(check_member(local_leader, "local_leader", local->group, "local_comm", MPI_ERR_RANK));
    shared_offset remote = 0;
    if (local->group->rank == local_leader) {
        struct setup_channel channel;
        int process;
        int error = find_remote_leader(local, peer_comm, remote_leader, tag, &channel, &process);
        remote = error ? shared_group_of_error(error, 0)
                       : exchange_groups(&channel, process, local->group);
    }
    TRY(intercomm_over_comm(local, local_leader, remote, &inter, NULL));
    *newintercomm = hand_over_comm(inter, local->object.errhandler);
    return MPI_SUCCESS;
}

int api_intercomm_merge(MPI_Comm intercomm, int high, MPI_Comm *newintracomm)
{
    struct comm *inter, *merged;
    TRY(resolve_intercomm(intercomm, "intercomm", &inter));
    TRY(comm_merge(inter, high != 0, &merged));
    *newintracomm = hand_over_comm(merged, inter->object.errhandler);
    return MPI_SUCCESS;
}

static int end_comm(MPI_Comm *handle, bool disconnect)
{
    struct comm *comm;
    TRY(RESOLVE(*handle, KIND_COMM, &comm));
    if (object_is_predefined(&comm->object))
        return fail(MPI_ERR_COMM, "comm is %s, which cannot be freed",
                    comm == &comm_world ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
    TRY(attr_delete_all(&comm->object));
    void *buffer;
    MPI_Count size;
    send_buffer_detach(&comm->object, &buffer, &size);
    if (disconnect)
        TRY(comm_disconnect(comm));
    object_withdraw(&comm->object);
    *handle = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

int api_comm_free(MPI_Comm *comm)
{
    return end_comm(comm, false);
}

int api_comm_disconnect(MPI_Comm *comm)
{
    return end_comm(comm, true);
}
