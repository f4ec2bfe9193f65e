/* A context is all that messages need to know about a communicator. */
#ifndef CHALK_P2P_CONTEXT_H
#define CHALK_P2P_CONTEXT_H

#include "src/base/object.h"

/* In the ids of partitioned messages. The job's counter never reaches it. */
#define PARTITIONED_CONTEXT (UINT64_C(1) << 63)

/* On an intercommunicator, `rank` is in the local group, and `size` and `processes` are the remote
 * group's. Collectives use a copy with another of the communicator's CONTEXT_IDS ids. */
struct context {
    uint64_t id; /* the same on every member; messages match only within one id */
    int rank;
    int size;
    const int *processes; /* each rank's index in the job */
    struct object *owner; /* keeps the context alive, and names it in reports */
};

#endif
