/* Whom each wait was for. A *wait state* is Scalasca's word for time lost to another rank's
 * lateness. */
#ifndef CHALK_MPIEXEC_WAITS_H
#define CHALK_MPIEXEC_WAITS_H

#include "tools/mpiexec/trace/run.h"

/* How far to look for the call that goes with another, such as the MPI_Wait of an MPI_Isend. */
#define NEARBY_CALLS 16

/* What the other rank had yet to do. page/details.js has words for these, in this order. */
enum lateness {
    LATE_SEND,
    LATE_RECEIVE,
    LATE_ARRIVAL, /* at a collective */
    LATE_UNLOCK,
    LATE_EPOCH,    /* a post or a complete */
    LATE_PROGRESS, /* any call, so that what it had started could go on */
    LATE_FINALIZE,
    LATENESSES
};

/* One call that waited; or polls that found nothing, with the poll or wait that ends them. */
struct wait_state {
    int first, last; /* events */
    enum lateness lateness;
    int culprit;       /* the other rank's call that ended the wait; none if no rank was late */
    uint64_t ended_ns; /* when it did so, or 0 */

    /* Of a wait for a lock, which may pass through many hands meanwhile. */
    const struct epoch *wanted, *longest_hold;
};

/* A rank's part in a collective. */
struct membership {
    int meeting;
    int arrival, departure; /* the events that start and complete it */
};

/* One collective operation. Its memberships are in the order of their arrivals. */
struct traced_meeting {
    int first, count;
    int spot; /* of any member's call; for a persistent one, of the call that made it */

    /* The log cannot tell which calls of this function belong together, so these are all. */
    bool is_loose;
};

struct wait_states {
    ARRAY_OF(struct wait_state) all; /* in the order of their events */
    ARRAY_OF(struct membership) memberships;
    ARRAY_OF(struct traced_meeting) meetings;
    int *of_event;           /* an index in `all`, or none */
    uint64_t all_started_ns; /* when the last rank of the first world had left MPI_Init */
};

extern struct wait_states waits;

struct lane_span {
    int lane;
    uint64_t from_ns, to_ns;
};

static inline uint64_t span_length_ns(struct lane_span span)
{
    return span.to_ns - span.from_ns;
}

/* meetings.c */
void find_meetings(void);

/* waits.c */
void find_waits(void);

/* The lane's latest event that had started by then; or one less than its first. */
int event_at(int lane, uint64_t ns);

/* Takes this for the cause of the event's wait, if it is the last thing that the wait needed, and
 * says whether it has. */
bool blame(int event, enum lateness lateness, int culprit, uint64_t ns);

/* window_waits.c */
void blame_locks(void);
void blame_epochs(void);

/* Visits the times in which others held the lock that a wait was for. If there are more than
 * `most`, one may stand for several. */
void each_hold(const struct wait_state *wait, int most,
               void (*visit)(struct lane_span span, int weight));

/* The lock that a rank had taken last, of those that it held as it came to this call; or null. */
const struct epoch *lock_held_at(int event);

/* MPI_Wait, MPI_Test and their like. */
static inline bool completes_requests(const struct call_info *info)
{
    return call_takes(info, PARAMETER_REQUEST) && call_takes(info, PARAMETER_STATUS);
}

static inline uint64_t wait_start_ns(const struct wait_state *wait)
{
    return run.events.at[wait->first].start_ns;
}

static inline uint64_t wait_end_ns(const struct wait_state *wait)
{
    return run.events.at[wait->last].end_ns;
}

static inline struct wait_state *wait_of(int event)
{
    return event >= 0 && waits.of_event[event] >= 0 ? &waits.all.at[waits.of_event[event]] : NULL;
}

/* The call of the rank that answers for most of the wait. */
static inline int main_culprit(const struct wait_state *wait)
{
    return wait->lateness == LATE_UNLOCK ? wait->longest_hold->closed_by : wait->culprit;
}

#endif
