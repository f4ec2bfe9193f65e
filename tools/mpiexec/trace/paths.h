/* Critical paths. To learn why a rank got somewhere no sooner, walk back along its lane, and at
 * each wait go over to the rank that ended it. All such paths together make a tree. */
#ifndef CHALK_MPIEXEC_PATHS_H
#define CHALK_MPIEXEC_PATHS_H

#include "tools/mpiexec/trace/waits.h"

/* A lane from the end of one wait to the next. Each lane's legs are in a row, in order. */
struct leg {
    int lane, wait; /* a lane's first leg follows no wait */
    uint64_t start_ns;
    int parent; /* where the wait's culprit was then */
    int depth;
    int jump; /* an ancestor, chosen so that any other is found in log(depth) steps (Myers) */
};

/* The first is the root, and has no lane. */
extern struct leg *legs;
extern int leg_count;

/* A moment on a leg, and with that the path that leads to it. */
struct path_end {
    int leg;
    uint64_t ns;
    int ends_wait; /* that this moment ends, or none */
};

void find_legs(void);
struct path_end path_to(int lane, uint64_t ns);

/* The end of the path's previous leg. */
static inline struct path_end path_before(int leg)
{
    return (struct path_end){legs[leg].parent, legs[leg].start_ns, legs[leg].wait};
}

/* The end of the path's leg that covers an earlier time. */
struct path_end path_around(struct path_end path, uint64_t ns);

/* Until when two paths are the same. */
uint64_t parting_ns(struct path_end first, struct path_end second);

/* The one that decided how long the run took. Its leg is the root if nothing was logged. */
struct path_end critical_path(void);

#endif
