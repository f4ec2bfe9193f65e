/* What a lane did in a span of time, as a sum for each activity. */
#ifndef CHALK_MPIEXEC_TIME_PROFILE_H
#define CHALK_MPIEXEC_TIME_PROFILE_H

#include "tools/mpiexec/trace/activities.h"

/* The time that an activity took, and its longest piece. */
struct amount {
    int activity;
    double ns;
    uint64_t from_ns, to_ns;
};

struct part_of_wait {
    int wait;
    double ns;
};

struct time_profile {
    struct path_piece span;
    bool leaves_out_computing;
    ARRAY_OF(struct amount) amounts;
    int *amount_of; /* by activity */

    /* The rest of the span, in which the lane waited for late ranks. */
    ARRAY_OF(struct part_of_wait) waited;
    double waited_ns;
};

/* Reuses the profile's memory. It starts zeroed. A span of more calls than `most_calls` is
 * estimated from so many samples. */
void measure_profile(struct time_profile *profile, struct path_piece span, int most_calls);

static inline double time_in(const struct time_profile *profile, int activity)
{
    int index = profile->amount_of[activity];
    return index < 0 ? 0 : profile->amounts.at[index].ns;
}

#endif
