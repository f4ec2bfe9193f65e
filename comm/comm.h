/* Communicators: a context for the user's messages, a team for collectives, and their groups.
 *
 * Whatever needs a communicator to stay alive retains its object. Constructors give the library one
 * reference and no handle; only src/api makes handles.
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
    struct team team;
};

/* They have their handles between comms_init and comms_finalize. */
extern struct comm comm_world, comm_self;

/* For MPI_Init, once messages work. */
void comms_init(void);

/* For MPI_Finalize, once MPI_COMM_SELF's attributes are gone and the ranks have met. */
void comms_finalize(void);

/* A duplicate with the same groups and nothing else: no handle, attributes, hints, topology or
 * error handler. For windows and files, which end it with comm_release. Collective. */
int comm_dup_internal(struct comm *comm, struct comm **copy);

static inline void comm_release(struct comm *comm)
{
    object_release((struct object *)comm);
}

static inline bool comm_is_inter(const struct comm *comm)
{
    return comm->remote != NULL;
}

#endif
