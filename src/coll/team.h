/* A team is all that collectives need to know about a communicator, which embeds one.
 *
 * Setting one up needs no communication. The operations here are for the library's own use, on
 * bytes and plain integers; collective.h has the general form. Every member must make the same
 * operations in the same order. They fail only if it does not, or if memory runs out.
 */
#ifndef CHALK_COLL_TEAM_H
#define CHALK_COLL_TEAM_H

#include "src/p2p/context.h"

#define RECENT_COLLECTIVES 8

/* A shared area, and the operations that wait their turn on it. See operation.c. */
struct area_queue {
    struct area *area; /* or null */
    uint32_t runs;     /* operations that could have used one, until there is one */
    struct operation *first, *last;
    struct link link; /* among those that have an area */
};

struct team {
    struct context context; /* of an intercommunicator: towards the remote group */
    struct team *local;     /* an intercommunicator's own group; null otherwise */
    uint64_t begun;         /* operations so far: a member with fewer has not reached our latest */
    uint64_t prepared;      /* persistent operations so far */
    uint64_t id_shift;      /* from its context ids to those of the next persistent operation */
    uint32_t running[2];    /* nonblocking operations, by the half of the tags that they use */
    struct area_queue queue;
    call_site recent[RECENT_COLLECTIVES]; /* for reports: who began each, by number, in a ring */
    uint64_t note;                        /* see seam.h */
    bool is_exempt; /* its latest operation, from the policies; the checker has all members agree */
};

/* Copies the communicator's context, with the ids of collective traffic. The lists of processes
 * must live as long as the team. A running operation retains the context's owner. */
void team_init(struct team *team, const struct context *context);
void team_init_inter(struct team *team, const struct context *context, int local_size,
                     const int *local_processes);

/* Waits for nobody. Accepts a zeroed team. */
void team_destroy(struct team *team);

/* Gives back the shared memory of all teams and persistent collectives. None may run again. */
void leave_all_areas(void);

/* On an intercommunicator, these mean what the MPI calls mean there: a barrier spans both groups,
 * and what arrives is the remote group's data. Use `team->local` to stay in one's own group.
 * Blocks lie in rank order with no gaps, and all sizes are in bytes. */
int team_barrier(struct team *team);
int team_bcast(struct team *team, void *data, size_t bytes, int root);
int team_allgather(struct team *team, const void *mine, size_t bytes, void *all);
int team_alltoall(struct team *team, const void *send, void *receive, size_t bytes_each);
int team_alltoallv(struct team *team, const void *send, const MPI_Count *send_sizes, void *receive,
                   const MPI_Count *receive_sizes);

/* In place, with a predefined operator such as MPI_MAX. The scan includes one's own values. */
int team_allreduce(struct team *team, int64_t *values, int count, MPI_Op op);
int team_scan(struct team *team, int64_t *values, int count, MPI_Op op);

/* One member leads: rank 0, and on an intercommunicator rank 0 of one of the two groups. */
static inline bool team_is_led_here(const struct team *team)
{
    return team->context.rank == 0 &&
           (!team->local || team->local->context.processes[0] < team->context.processes[0]);
}

/* A broadcast of the leader's `data` to every member, of both groups if there are two. */
int team_leader_bcast(struct team *team, void *data, size_t bytes);

/* The same without waiting. `done` may run before this returns, and must not wait. */
void team_leader_bcast_start(struct team *team, void *data, size_t bytes,
                             void (*done)(void *argument), void *argument);

/* A topology, as neighbourhood collectives see it. Ranks may repeat, or be MPI_PROC_NULL. */
struct neighbors {
    int source_count, destination_count;
    const int *sources, *destinations;
    bool cartesian; /* both lists are {below, above} for each dimension in turn */
};

#endif
