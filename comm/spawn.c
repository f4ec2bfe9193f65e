/* The two sides of a spawn. spawn.h has the rules. */
#include "comm/spawn.h"

#include <stdlib.h>

shared_offset spawn_children(const struct group *parents, const struct spawn_program *programs,
                             int program_count, int total)
{
    uint64_t id = job_take_context_ids(1);
    shared_offset record = shared_group_new(parents, id);
    /* A child need not read it, so it goes with their world. */
    store_relaxed(&((struct shared_group *)shared_at(record))->readers, UINT64_MAX);

    char *problem = NULL;
    int first_id = job_spawn(programs, program_count, record,
                             shared_group_bytes(parents->size, MPI_SUCCESS), &problem);
    if (!first_id) {
        shared_group_free(record);
        record_error(MPI_ERR_SPAWN, "%s", problem);
        free(problem);
        return shared_group_of_error(MPI_ERR_SPAWN, total);
    }
    struct group *children = group_of_run(first_id, total, NULL);
    record = shared_group_new(children, id);
    group_release(children);
    return record;
}

MPI_Comm parent_handle(void)
{
    const struct world *world = world_of(self);
    if (!comm_parent && world->parent) {
        struct group *siblings = group_of_run(world->first_id, world->size, NULL);
        struct comm *comm;
        intercomm_new(world->parent, siblings, &comm, NULL);
        group_release(siblings);
        object_set_name(&comm->object, "MPI_COMM_PARENT");
        comm->object.created = 0;
        comm_parent = object_publish(&comm->object);
        comm_release(comm);
    }
    return object_find(comm_parent, KIND_COMM) ? comm_parent : MPI_COMM_NULL;
}
