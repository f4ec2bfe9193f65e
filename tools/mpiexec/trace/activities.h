/* What a lane did in a span of time, as a sum for each activity: a stretch of source, a call, and
 * so on. These are what a delay can consist of. */
#ifndef CHALK_MPIEXEC_ACTIVITIES_H
#define CHALK_MPIEXEC_ACTIVITIES_H

#include "tools/mpiexec/trace/waits.h"

enum activity_kind {
    ACTIVITY_START_UP,  /* and the end of the job, which is no loss either */
    ACTIVITY_STARVING,  /* ready to run, without a core */
    ACTIVITY_COMPUTING, /* from one spot to the next */
    ACTIVITY_CALL,      /* at `to`, apart from waiting for a late rank */
    ACTIVITY_POLLING,   /* at `to`, with no late rank to blame */
    ACTIVITY_HOLDING,   /* a lock, from the spot that takes it to the one that releases it */
};

struct activity {
    enum activity_kind kind;
    int from, to; /* spots, or none */
};

/* Numbers count from 0. */
const struct activity *activity_at(int number);
int activity_count(void);

/* Numbers all activities of the run. */
void find_activities(void);

/* The computing that ends with this event, and the event's own activity. */
int computing_before(int event);
int activity_of_call(int event);

/* For a wait for a lock. */
int activity_of_holder(const struct wait_state *wait);

/* The time that an activity took, and its longest piece. */
struct amount {
    int activity;
    double ns, longest_ns;
    uint64_t from_ns, to_ns;
};

struct part_of_wait {
    int wait;
    double ns;
};

struct time_profile {
    int lane;
    uint64_t from_ns, to_ns;
    bool leaves_out_computing;
    ARRAY_OF(struct amount) amounts;
    int *amount_of; /* by activity */

    /* The rest of the span, in which the lane waited for late ranks. */
    ARRAY_OF(struct part_of_wait) waited;
    double waited_ns;
};

/* Reuses the profile's memory. It starts zeroed. */
void measure_profile(struct time_profile *profile, int lane, uint64_t from_ns, uint64_t to_ns);

static inline double time_in(const struct time_profile *profile, int activity)
{
    int index = profile->amount_of[activity];
    return index < 0 ? 0 : profile->amounts.at[index].ns;
}

#endif
