/* Communicators: a context for the user's messages, a team for collectives, and their groups.
 *
 * Whatever needs a communicator to stay alive retains its object. Constructors give the library one
 * reference and no handle; only api makes handles.
 */
#ifndef CHALK_COMM_COMM_H
#define CHALK_COMM_COMM_H

#include "comm/group.h"
#include "comm/topology.h"
#include "src/base/info.h"
#include "src/coll/team.h"
#include "src/p2p/context.h"

struct comm {
    struct object object;
    struct context context; /* its size and processes are those of `remote`, if there is one */
    struct group *group;
    struct group *remote;      /* null unless this is an intercommunicator */
    struct topology *topology; /* or null */
    struct info *hints;        /* or null */
    struct object *session;    /* its group's; null in the world model */
    uint64_t received_id;      /* where MPI_Comm_idup receives the id */
    struct team team;
};

/* They have their handles between comms_init and comms_finalize. */
extern struct comm comm_world, comm_self;

/* A spawned process's intercommunicator with its parents; 0 until spawn.c is first asked for it. */
extern MPI_Comm comm_parent;

/* For MPI_Init, once messages work. */
void comms_init(void);

/* For MPI_Finalize, once MPI_COMM_SELF's attributes are gone and all ranks have arrived. */
void comms_finalize(void);

/* Retains the groups; `remote` may be null. `id` is the first of the communicator's CONTEXT_IDS. */
struct comm *comm_new(struct group *group, struct group *remote, uint64_t id);

/* Makes a communicator of `group`, which is the parent's own or a part of it, and the same on all
 * members. Gives null to a process outside it. Collective over the parent. */
int comm_derive(struct comm *parent, struct group *group, struct comm **child);

/* A duplicate with the same groups and nothing else: no handle, attributes, hints, topology or
 * error handler. For windows and files, which end it with comm_release. Collective. */
int comm_dup_internal(struct comm *comm, struct comm **copy);

/* The same without waiting. The copy works once the request is complete. */
struct request *comm_dup_start(struct comm *comm, struct comm **copy);

/* Gives null for the color MPI_UNDEFINED, or if no process of the remote group has the color. */
int comm_split(struct comm *parent, int color, int key, struct comm **child);

/* MPI_Comm_create, for a group that is part of the parent's. */
int comm_create(struct comm *parent, struct group *group, struct comm **child);

int comm_merge(struct comm *inter, bool high, struct comm **merged);

/* Returns once every member is here, and all that they sent on it has left them. */
int comm_disconnect(struct comm *comm);

/* Waits for the unfinished sends of a communicator, or of all communicators of a session. Null
 * stands for those to other worlds, which MPI_Finalize does not wait for. */
void await_sends(struct object *owner);

/* MPI_IDENT, MPI_CONGRUENT, MPI_SIMILAR or MPI_UNEQUAL. */
int comm_compare(struct comm *first, struct comm *second);

/* Keeps the hints of `info` that mean something to a communicator. `info` may be null. */
void comm_set_hints(struct comm *comm, const struct info *info);

/* A new info with all the hints in force. */
struct info *comm_get_hints(const struct comm *comm);

/* Fails with MPI_ERR_TOPOLOGY if the communicator has no topology. */
int comm_neighbors(const struct comm *comm, struct neighbors *neighbors);

static inline void comm_release(struct comm *comm)
{
    object_release((struct object *)comm);
}

static inline bool comm_is_inter(const struct comm *comm)
{
    return comm->remote != NULL;
}

/* For collectives within this process's own group. */
static inline struct team *comm_local_team(struct comm *comm)
{
    return comm->remote ? comm->team.local : &comm->team;
}

#endif
