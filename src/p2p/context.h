/* A context is all that messages need to know about a communicator. */
#ifndef CHALK_P2P_CONTEXT_H
#define CHALK_P2P_CONTEXT_H

#include "src/base/object.h"
#include "src/shm/ids.h"

/* On an intercommunicator, `rank` is in the local group, and `size` and `processes` are the remote
 * group's. Collectives use a copy with another id; see ids.h. */
struct context {
    uint64_t id; /* the same on every member; messages match only within one id */
    int rank;
    int size;
    const int *processes; /* each rank's index in the job */
    struct object *owner; /* keeps the context alive, and names it in reports */
};

#endif
