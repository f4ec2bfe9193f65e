/* What happened along a path in a span of time, as a sum for each activity of each lane. */
#ifndef CHALK_MPIEXEC_TIME_PROFILE_H
#define CHALK_MPIEXEC_TIME_PROFILE_H

#include "tools/mpiexec/trace/activities.h"
#include "tools/mpiexec/trace/paths.h"

struct amount {
    int activity;
    double ns;
    struct lane_span longest; /* its longest piece */
    int ends_wait;            /* the first wait that was the longer for that piece, or none */
};

/* In the order of compare_amounts. It starts zeroed, and its memory is reused. */
struct time_profile {
    struct amount *at;
    int count, capacity;
};

int compare_amounts(const void *left, const void *right);

/* A span of more calls than `most_calls` is estimated from so many samples. */
void measure_path(struct time_profile *profile, struct path_end path, uint64_t from_ns,
                  int most_calls);

/* The sum is out of order until merge_amounts. */
void add_profile(struct time_profile *sum, const struct time_profile *profile, double weight);
void merge_amounts(struct time_profile *profile);

/* A lane's time in all its calls, apart from waiting for late ranks. */
void measure_calls(struct time_profile *profile, int lane);

/* That waiting, in one wait. */
double late_ns(const struct wait_state *wait);

#endif
