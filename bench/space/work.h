/* One case of the benchmark's space, as space.py names it, and one thread's means to run it. */
#ifndef CHALK_BENCH_SPACE_WORK_H
#define CHALK_BENCH_SPACE_WORK_H

#include "../timing.h"

#include <stdbool.h>

#define MOST_RANKS 64
#define MANY_REQUESTS 64

enum form {
    BLOCKING,
    NONBLOCKING,
    PERSISTENT,
};

/* The blocks of one side of a v or w form. */
struct layout {
    int counts[MOST_RANKS], places[MOST_RANKS], byte_places[MOST_RANKS];
    MPI_Aint addresses[MOST_RANKS];
};

struct work {
    void (*step)(struct work *);
    enum form form;
    bool root_rotates;
    MPI_Comm comm; /* a periodic ring, for the neighbourhood collectives */

    /* A block, or a message, is `count` of `type`, and spans `span` bytes of `out` or `in`. */
    char *out, *in;
    int count;
    MPI_Datatype type, types[MOST_RANKS];
    size_t span;
    struct layout by_rank, by_pair, by_neighbor;

    int root;
    long steps;
    int prepared; /* persistent requests */
    MPI_Request requests[MANY_REQUESTS];
};

struct call {
    const char *name;
    void (*step)(struct work *);
};

#endif
