/* What a delay can consist of: a stretch of source between two calls, a call, and so on. */
#ifndef CHALK_MPIEXEC_ACTIVITIES_H
#define CHALK_MPIEXEC_ACTIVITIES_H

#include "tools/mpiexec/trace/waits.h"

enum activity_kind {
    ACTIVITY_NO_LOSS,       /* start-up, and the end of the job */
    ACTIVITY_IN_BACKGROUND, /* a thread's wait, while the main one goes on; no loss either */
    ACTIVITY_STARVING,      /* ready to run, without a core */
    ACTIVITY_COMPUTING,     /* from one spot to the next */
    ACTIVITY_CALL,          /* at `to`, apart from waiting for a late rank */
    ACTIVITY_POLLING,       /* at `to`, with no late rank to blame */
    ACTIVITY_HOLDING,       /* a lock, from the spot that takes it to the one that releases it */
};

struct activity {
    enum activity_kind kind;
    int from, to; /* spots, or none */
};

/* Numbers count from 0, and the kinds that have no spot come first. */
enum {
    NO_LOSS = ACTIVITY_NO_LOSS,
    IN_BACKGROUND = ACTIVITY_IN_BACKGROUND,
    STARVING = ACTIVITY_STARVING
};

const struct activity *activity_at(int number);
int activity_count(void);

/* Whether a call may need another rank. */
static inline bool communicates(const struct call_info *info)
{
    return info->flags & CALL_COLLECTIVE || call_takes(info, PARAMETER_BUFFER) ||
           call_takes(info, PARAMETER_TAG) || call_takes(info, PARAMETER_REQUEST) ||
           call_takes(info, PARAMETER_WIN);
}

/* Numbers all activities of the run. */
void find_activities(void);

/* The computing that ends with this event, and the event's own activity. */
int computing_before(int event);
int activity_of_call(int event);

/* For a lock that has been released. */
int activity_of_hold(const struct epoch *lock);

/* The end of the part of a call in which it waited for a late rank. Waiting is taken to come
 * first in a call, as the page draws it. */
uint64_t late_until_ns(int index);

/* Of the rest of a lane's time in calls, the part in which it had no core. */
double starving_share(int lane);

#endif
