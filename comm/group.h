/* Groups: ordered sets of the job's processes.
 *
 * A group never changes once it is made, so communicators, windows and the user's handles all share
 * one. The functions that make a group give the library one reference to it, and no handle.
 */
#ifndef CHALK_COMM_GROUP_H
#define CHALK_COMM_GROUP_H

#include "src/base/object.h"

struct group {
    struct object object;
    int size;
    int rank;               /* of this process, or MPI_UNDEFINED */
    int *ids;               /* of each rank's process; see job.h */
    int *processes;         /* their indexes: the same array, unless places have been reused */
    struct object *session; /* retained; null in the world model */
    bool consecutive;       /* ids[rank] is ids[0] + rank */
    int *ranks_by_id;       /* the ranks, sorted by their ids; made by the first search */
};

/* Makes MPI_GROUP_EMPTY. Calling it again does nothing. */
void groups_init(void);

/* Takes over `ids`, which came from allocate(). Size 0 gives MPI_GROUP_EMPTY. */
struct group *group_adopt(int *ids, int size, struct object *session);

/* The processes with ids from `first` on. */
struct group *group_of_run(int first, int size, struct object *session);

/* These ranks of a group, in this order. */
struct group *group_select(struct group *group, const int *ranks, int count);

/* All of `first`, then those of `second` that are not in it. */
struct group *group_union(struct group *first, struct group *second);

/* The members of `first` that are in `second`, or else those that are not. */
struct group *group_filter(struct group *first, struct group *second, bool in_second);

/* MPI_UNDEFINED if the process is no member. Takes logarithmic time at worst. */
int group_rank_of(struct group *group, int id);

/* MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL. */
int group_compare(struct group *first, struct group *second);

/* A rank of `part` that is no member of `whole`, or MPI_UNDEFINED. */
int group_find_stranger(const struct group *part, struct group *whole);

static inline struct group *group_retain(struct group *group)
{
    object_retain((struct object *)group);
    return group;
}

static inline void group_release(struct group *group)
{
    object_release((struct object *)group);
}

#endif
