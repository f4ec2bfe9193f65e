/* A flight is the timetable of one message or window access. It fills a cell, which both sides see.
 *
 * On a network, n bytes take latency + n / bandwidth. A node sends one message at a time, and
 * meanwhile receives one at a time. Who gets a link first depends on the other ranks, so a flight
 * goes through the agenda twice: to leave, and to land. Within a node, it has landed from the
 * start.
 */
#ifndef CHALK_SIMULATION_FLIGHT_H
#define CHALK_SIMULATION_FLIGHT_H

#include "instruments/simulation/records.h"

/* What shared memory takes, about. */
#define MEMORY_LATENCY_NS 150
#define MEMORY_BYTES_PER_NS 10

typedef void event_handler(shared_offset flight, void *subject);

/* One process's interest in a flight. But for `event`, only that process looks at it. */
struct flight_end {
    struct timed event;   /* in its queue of events, or in its list of landings */
    shared_offset flight; /* 0 while it is no event */
    event_handler *arrive;
    void *subject;
};

enum flight_side {
    AT_SOURCE,
    AT_DESTINATION,
};

struct flight {
    struct timed place; /* in the agenda */
    struct flight_end ends[2];
    uint16_t watchers[2]; /* 1 + the process that is to hear of the landing; or 0 */
    uint16_t from, to;    /* nodes */
    bool has_left, is_local, is_rendezvous, source_waits;
    uint64_t cost_ns, reply_cost_ns; /* a get comes back */
    atomic64 arrival_ns;             /* NEVER until it has landed */
    struct instant sent, over;       /* the second is a rendezvous's end, once it is matched */
    atomic64 references;
};

_Static_assert(sizeof(struct flight) <= 256, "a flight fits the smallest cell");

static inline struct flight *flight_at(shared_offset flight)
{
    return shared_at(flight);
}

static inline shared_offset offset_of_end(shared_offset flight, enum flight_side side)
{
    return flight + offsetof(struct flight, ends) + side * sizeof(struct flight_end);
}

static inline int node_of(int process)
{
    return has_network() ? number_of(process_at(process)) / agenda->ranks_per_node % MAX_PROCESSES
                         : 0;
}

/* Times saturate at 31 years, so that no sum of two overflows. A clock must not get there. */
#define END_OF_TIME_NS UINT64_C(1000000000000000000)

static inline uint64_t network_cost_ns(size_t bytes)
{
    return (uint64_t)MIN(agenda->latency_ns + (double)bytes * agenda->ns_per_byte + 0.5,
                         (double)END_OF_TIME_NS);
}

#endif
