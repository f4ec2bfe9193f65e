/* What a delay can consist of: a stretch of source between two calls, a call, and so on. */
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

/* Numbers count from 0, and these two come first. */
enum {
    START_UP,
    STARVING
};

const struct activity *activity_at(int number);
int activity_count(void);

/* Numbers all activities of the run. */
void find_activities(void);

/* The computing that ends with this event, and the event's own activity. */
int computing_before(int event);
int activity_of_call(int event);

/* For a wait for a lock. */
int activity_of_holder(const struct wait_state *wait);

/* The end of the part of a call in which it waited for a late rank. Waiting is taken to come
 * first in a call, as the page draws it. */
uint64_t late_until_ns(int index);

/* Of the rest of a lane's time in calls, the part in which it had no core. */
double starving_share(int lane);

#endif
