/* What the seeded tests of collectives share. Every rank draws the same numbers, so all know what
 * each of the others does, and can work out the right result alone. */
#ifndef CHALK_TESTS_COLL_TRIAL_H
#define CHALK_TESTS_COLL_TRIAL_H

#include "tests/check.h"

#include <stdbool.h>
#include <stdint.h>

#define MOST_RANKS 70

static int trial;
static uint64_t seed = 1;

static inline uint64_t mix(uint64_t x)
{
    x = (x ^ x >> 31) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9U;
    return x ^ x >> 32;
}

static inline int draw(int limit)
{
    return (int)(mix(++seed) % (uint64_t)limit);
}

/* Every power of two up to `largest` is as likely as any other, and so are its neighbours. */
static inline int draw_amount(int largest)
{
    int amount = largest >> draw(33 - __builtin_clz((unsigned)largest));
    return draw(2) ? draw(amount + 1) : amount + (amount ? draw(3) - 1 : 0);
}

/* A communicator. Members have names that all agree on: their rank, plus MOST_RANKS in the second
 * group of an intercommunicator. */
struct venue {
    MPI_Comm comm;
    int inter, rank, size, peers;
    int group; /* 0 or 1 */
};

static inline int name_of(int group, int rank)
{
    return group * MOST_RANKS + rank;
}

static inline int peer_name(const struct venue *venue, int peer)
{
    return name_of(venue->group ^ venue->inter, peer);
}

static inline struct venue venue_of(MPI_Comm comm, int group)
{
    struct venue venue = {.comm = comm, .group = group};
    MPI_Comm_test_inter(comm, &venue.inter);
    MPI_Comm_rank(comm, &venue.rank);
    MPI_Comm_size(comm, &venue.size);
    venue.peers = venue.size;
    if (venue.inter)
        MPI_Comm_remote_size(comm, &venue.peers);
    return venue;
}

/* The world, the world backwards, two uneven parts, and a copy of their intercommunicator. */
static inline int make_venues(struct venue venues[4])
{
    MPI_Comm backwards, part, inter, copy;
    venues[0] = venue_of(MPI_COMM_WORLD, 0);
    int rank = venues[0].rank, group = rank % 3 == 1;
    CHECK(venues[0].size <= MOST_RANKS);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
    venues[1] = venue_of(backwards, 0);
    if (venues[0].size == 1)
        return 2;
    MPI_Comm_split(MPI_COMM_WORLD, group, 0, &part);
    venues[2] = venue_of(part, 0);
    MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, !group, 0, &inter);
    MPI_Comm_dup(inter, &copy);
    MPI_Comm_free(&inter);
    venues[3] = venue_of(copy, group);
    return 4;
}

/* Gives the root's name, and sets what this rank passes as `root`. */
static inline int draw_root(const struct venue *venue, int *argument)
{
    int group = draw(2) & venue->inter;
    int rank = *argument = draw(group == venue->group ? venue->size : venue->peers);
    if (venue->inter && group == venue->group)
        *argument = rank == venue->rank ? MPI_ROOT : MPI_PROC_NULL;
    return name_of(group, rank);
}

static enum form {
    BLOCKING,
    NONBLOCKING,
    PERSISTENT
} form;

static inline void finish(MPI_Request *request)
{
    if (form == PERSISTENT)
        MPI_Start(request);
    if (form != BLOCKING)
        MPI_Wait(request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    if (form == PERSISTENT)
        MPI_Request_free(request);
}

/* Makes one of a collective's three calls, as `form` says. */
#define IN_FORM(blocking, nonblocking, persistent, ...)                                            \
    do {                                                                                           \
        MPI_Request request;                                                                       \
        CHECK_OK(form == BLOCKING      ? blocking(__VA_ARGS__)                                     \
                 : form == NONBLOCKING ? nonblocking(__VA_ARGS__, &request)                        \
                                       : persistent(__VA_ARGS__, MPI_INFO_NULL, &request));        \
        finish(&request);                                                                          \
    } while (0)

/* The program's arguments are the number of trials, the largest amount and the first seed. */
static inline void run_trials(int argc, char **argv, void (*run)(const struct venue *, int largest))
{
    struct venue venues[4];
    int count = make_venues(venues);
    CHECK(argc >= 3);
    int trials = (int)strtol(argv[1], NULL, 10), largest = (int)strtol(argv[2], NULL, 10);
    uint64_t first = argc > 3 ? strtoull(argv[3], NULL, 10) : 0;
    for (trial = 0; trial < trials; trial++) {
        seed = mix(first << 32 | (uint64_t)trial);
        form = draw(2) ? BLOCKING : (enum form)draw(3);
        const struct venue *venue = &venues[draw(count)];
        /* Mostly small, so that ranks run far ahead of each other. */
        run(venue, draw(8) ? largest / 256 : largest);
    }
    for (int i = 1; i < count; i++)
        MPI_Comm_free(&venues[i].comm);
}

#endif
