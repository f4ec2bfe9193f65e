/* The life of a communicator, and the constructors that need only one broadcast.
 *
 * Context ids come from a counter that the whole job shares, so there is nothing to negotiate: one
 * member takes the next ids and tells the others. It waits for nobody, and they only for it.
 */
#include "comm/comm.h"

#include "attr/attr.h"
#include "comm/session.h"
#include "src/base/errhandler.h"
#include "src/p2p/progress.h"
#include "src/p2p/request.h"
#include "src/shm/wait.h"

#include <string.h>

struct comm comm_world, comm_self;
MPI_Comm comm_parent;

static void open_contexts(struct comm *comm, uint64_t id)
{
    const struct group *peers = comm->remote ? comm->remote : comm->group;
    comm->context = (struct context){.id = id,
                                     .rank = comm->group->rank,
                                     .size = peers->size,
                                     .processes = peers->processes,
                                     .owner = &comm->object};
    if (comm->remote)
        team_init_inter(&comm->team, &comm->context, comm->group->size, comm->group->processes);
    else
        team_init(&comm->team, &comm->context);
}

static void destroy_comm(struct object *object)
{
    struct comm *comm = (struct comm *)object;
    team_destroy(&comm->team);
    topology_release(comm->topology);
    object_release((struct object *)comm->hints);
    group_release(comm->remote);
    group_release(comm->group);
}

static struct pool comm_pool = {
    .kind = KIND_COMM, .size = sizeof(struct comm), .destroy = destroy_comm};

struct comm *comm_new(struct group *group, struct group *remote, uint64_t id)
{
    ASSERT(group->rank != MPI_UNDEFINED);
    ASSERT(!remote || remote->size > 0);
    struct comm *comm = object_new_internal(&comm_pool);
    comm->group = group_retain(group);
    comm->remote = group_retain(remote);
    comm->session = group->session;
    open_contexts(comm, id);
    return comm;
}

void comms_init(void)
{
    groups_init();
    const struct world *world = world_of(self);
    object_predefine(&comm_world.object, KIND_COMM, MPI_COMM_WORLD, "MPI_COMM_WORLD");
    comm_world.group = group_of_run(world->first_id, world->size, NULL);
    open_contexts(&comm_world, world->context_id);

    object_predefine(&comm_self.object, KIND_COMM, MPI_COMM_SELF, "MPI_COMM_SELF");
    comm_self.group = group_of_run(id_of(self), 1, NULL);
    open_contexts(&comm_self, SELF_CONTEXT_ID);
}

static void end_predefined(struct comm *comm)
{
    destroy_comm(&comm->object);
    errhandler_set(&comm->object, NULL);
    handle_table[(uintptr_t)comm->object.handle].live_handle = 0;
}

/* Like the predefined communicators, the parent need not be freed by the program. */
static void end_parent(void)
{
    struct object *object = object_find(comm_parent, KIND_COMM);
    if (object && attr_delete_all(object) == MPI_SUCCESS)
        object_withdraw(object);
}

void comms_finalize(void)
{
    await_sends(NULL);
    end_parent();
    end_predefined(&comm_self);
    end_predefined(&comm_world);
}

static uint64_t id_to_bcast(const struct comm *parent)
{
    return team_is_led_here(&parent->team) ? job_take_context_ids(1) : 0;
}

int comm_derive(struct comm *parent, struct group *group, struct comm **child)
{
    uint64_t id = id_to_bcast(parent);
    TRY(team_leader_bcast(&parent->team, &id, sizeof id));
    *child = group->rank == MPI_UNDEFINED ? NULL : comm_new(group, parent->remote, id);
    return MPI_SUCCESS;
}

int comm_dup_internal(struct comm *comm, struct comm **copy)
{
    return comm_derive(comm, comm->group, copy);
}

static void finish_dup(void *argument)
{
    struct request *request = argument;
    struct comm *copy = request->detail;
    team_destroy(&copy->team);
    open_contexts(copy, copy->received_id);
    comm_release(copy);
    request_complete(request);
}

struct request *comm_dup_start(struct comm *comm, struct comm **copy)
{
    static const struct request_kind dup_kind;
    /* Until the broadcast arrives, the copy has ids that no other process knows. */
    uint64_t id = job_take_context_ids(1);
    *copy = comm_new(comm->group, comm->remote, id);
    (*copy)->received_id = id;
    object_retain(&(*copy)->object);

    struct request *request = request_new(&dup_kind, &comm->object, false);
    request->detail = *copy;
    request_begin(request);
    team_leader_bcast_start(&comm->team, &(*copy)->received_id, sizeof id, finish_dup, request);
    return request;
}

/* If both groups give the same `high`, either order is right. So the leader's alone can decide. */
int comm_merge(struct comm *inter, bool high, struct comm **merged)
{
    struct {
        uint64_t id;
        int process, high;
    } leader = {id_to_bcast(inter), self->index, high};
    TRY(team_leader_bcast(&inter->team, &leader, sizeof leader));

    bool leads = leader.process == inter->group->processes[0];
    if (leads && leader.high != high)
        return fail(MPI_ERR_NOT_SAME,
                    "high is %s here and %s on rank 0, but must be the same throughout a group",
                    high ? "true" : "false", high ? "false" : "true");
    struct group *both = leads != leader.high ? group_union(inter->group, inter->remote)
                                              : group_union(inter->remote, inter->group);
    *merged = comm_new(both, NULL, leader.id);
    group_release(both);
    return MPI_SUCCESS;
}

static bool is_awaited(const struct transfer *send, const struct object *awaited)
{
    const struct object *owner = send->context->owner;
    if (!awaited)
        return process_at(send->process)->world != self->world;
    return owner == awaited ||
           (owner->pool == &comm_pool && ((const struct comm *)owner)->session == awaited);
}

static bool sends_have_left(void *owner)
{
    LIST_EACH (link, &pending_sends)
        if (is_awaited(CONTAINER_OF(link, struct transfer, entry.link), owner))
            return false;
    return true;
}

void await_sends(struct object *owner)
{
    wait_until(WAIT_OTHER, sends_have_left, owner);
}

int comm_disconnect(struct comm *comm)
{
    await_sends(&comm->object);
    p2p_flush();
    TRY(team_barrier(&comm->team));
    progress_all();
    return MPI_SUCCESS;
}

int comm_compare(struct comm *first, struct comm *second)
{
    if (first == second)
        return MPI_IDENT;
    if (comm_is_inter(first) != comm_is_inter(second))
        return MPI_UNEQUAL;
    int local = group_compare(first->group, second->group);
    int remote = first->remote ? group_compare(first->remote, second->remote) : MPI_IDENT;
    if (local == MPI_UNEQUAL || remote == MPI_UNEQUAL)
        return MPI_UNEQUAL;
    return local == MPI_IDENT && remote == MPI_IDENT ? MPI_CONGRUENT : MPI_SIMILAR;
}

/* The standard's promises that a program can make. Each is "false" until it is set to "true". */
static const char *const assertions[] = {
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};

static void set_hint(struct comm *comm, const char *key, const char *value)
{
    if (!comm->hints)
        comm->hints = info_new();
    info_set(comm->hints, key, value);
}

void comm_set_hints(struct comm *comm, const struct info *info)
{
    for (size_t i = 0; i < LENGTH(assertions); i++) {
        const char *value = info_get(info, assertions[i]);
        if (value && (!strcmp(value, "true") || !strcmp(value, "false")))
            set_hint(comm, assertions[i], value);
    }
    const char *kinds = info_get(info, "mpi_assert_memory_alloc_kinds");
    if (kinds && memory_kinds_are_known(kinds))
        set_hint(comm, "mpi_assert_memory_alloc_kinds", kinds);
}

struct info *comm_get_hints(const struct comm *comm)
{
    struct info *hints = info_copy(comm->hints);
    for (size_t i = 0; i < LENGTH(assertions); i++)
        if (!info_get(hints, assertions[i]))
            info_set(hints, assertions[i], "false");
    info_set(hints, "mpi_memory_alloc_kinds", session_memory_kinds(comm->session));
    return hints;
}

int comm_neighbors(const struct comm *comm, struct neighbors *neighbors)
{
    const struct topology *topology = comm->topology;
    if (!topology)
        return fail(MPI_ERR_TOPOLOGY,
                    "%s has no topology, so it has no neighbours; MPI_Cart_create and "
                    "MPI_Dist_graph_create make communicators that do",
                    object_label(&comm->object));
    *neighbors = (struct neighbors){.source_count = topology->sources.count,
                                    .destination_count = topology->destinations.count,
                                    .sources = topology->sources.ranks,
                                    .destinations = topology->destinations.ranks,
                                    .cartesian = topology->kind == MPI_CART};
    return MPI_SUCCESS;
}
