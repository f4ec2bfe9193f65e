/* What the ranks of a simulated job share, with each other and with mpiexec. */
#ifndef CHALK_SIMULATION_RECORDS_H
#define CHALK_SIMULATION_RECORDS_H

#include "instruments/notes.h"
#include "instruments/simulation/time_queue.h"
#include "src/base/call.h"

/* A point in simulated time, from MPI_Init on. `ideal_ns` is when it would have been if messages
 * took no time, from which --scaling tells what they cost. */
struct instant {
    uint64_t ns, ideal_ns;
};

static inline struct instant later_of(struct instant first, struct instant second)
{
    return (struct instant){MAX(first.ns, second.ns), MAX(first.ideal_ns, second.ideal_ns)};
}

/* For --scaling: what a process did at every step of time. When they run out, the step doubles. A
 * sample is the site of the call that the process was in, or else of the call that came next. */
#define SAMPLES 4096
#define SAMPLE_IN_MPI (UINT64_C(1) << 62)

struct samples {
    uint64_t step_ns, count;
    call_site at[SAMPLES];
};

/* How a process stands in the agenda. */
enum attendance {
    ABSENT,   /* it has finished with MPI, or waits for something that takes no simulated time */
    RUNNING,  /* so it may yet do something at the time of its `place` */
    OFF_CORE, /* the same, but it needs no core: it is in the program's own sleep */
    HELD_UP,  /* the same, asleep in MPI: its data is being copied, or its threads compute */
    WAITING,  /* asleep in MPI, until it is woken or the time of its `place` has come */
};

enum request_for_time {
    NOT_ASKED,
    ASKED,
    ASKED_URGENTLY,
};

struct participant {
    /* Under the agenda's lock. */
    OWN_LINES struct timed place, doze;
    uint8_t attendance;
    bool is_dozing, only_polls, is_roused;
    uint64_t turn_ns;     /* of a turn that it has been given and not yet seen; or 0 */
    shared_offset landed; /* a list of the ends of flights; see flight.h */

    /* The links of the node that has this number are busy until then. Under the lock too. */
    uint64_t sending_until_ns, receiving_until_ns;

    atomic64 clock_ns;                /* it does nothing earlier than this */
    atomic32 may_be_asked;            /* it computes, and is likely to go on for a while */
    atomic32 asked;                   /* its timekeeper's futex */
    atomic32 has_landings, is_absent; /* for a look without the lock */
    atomic32 watches, is_stirred;     /* see polls.c */
    atomic64 lock_ticket;             /* see windows.c */

    /* For mpiexec. */
    struct instant ended;
    uint64_t computed_ns;
    shared_offset samples;
};

#define HOST_CLOCKS 12

struct agenda {
    /* Set by mpiexec. */
    double latency_ns, ns_per_byte; /* of the network */
    int ranks_per_node;             /* 0 if there is no network */
    int named_node_size;            /* from --ranks-per-node, for MPI_Comm_split_type; or 0 */
    bool keeps_samples;
    int64_t clock_offsets[HOST_CLOCKS]; /* of each clockid_t from the monotonic clock */

    atomic64 epoch_ns; /* the host's time that stands for 0 */
    atomic64 remarks;  /* a bit for each that has been printed */
    atomic64 lock_tickets, window_watchers;
    OWN_LINES atomic32 laggard; /* 1 + the process that holds the next event up; or 0 */

    OWN_LINES atomic64 lock;
    struct instant now; /* of the latest turn */
    shared_offset running, alarms, flights, dozers;
    int on_core, workers; /* those that are RUNNING; those in a queue that do more than poll */
    uint64_t flights_begun;
    struct participant participants[MAX_PROCESSES];
};

extern struct agenda *agenda; /* null unless the job is simulated */

static inline bool has_network(void)
{
    return agenda && agenda->ranks_per_node;
}

#endif
