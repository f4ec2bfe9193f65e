/* The layouts of context ids, and of the tags that collectives use.
 *
 * A message matches only a receive with the same context id, which keeps communicators apart, and
 * also the kinds of traffic within one communicator:
 *
 *           63           62            61           60 ... 2      1 0
 *     | partitioned | from string | between leaders | number | traffic |
 *
 * The number is the communicator's. It comes from one counter in the job's shared memory, which
 * never reaches the three flags, so no id is ever used twice and none has to be negotiated.
 */
#ifndef CHALK_SHM_IDS_H
#define CHALK_SHM_IDS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum traffic {
    TRAFFIC_USER,             /* the program's own sends and receives */
    TRAFFIC_COLLECTIVE,       /* the messages that collectives consist of */
    TRAFFIC_LOCAL_COLLECTIVE, /* the same, within one group of an intercommunicator */
    TRAFFIC_SETUP,            /* constructors without a collective; pairing partitioned requests */
    CONTEXT_IDS               /* that each communicator takes */
};

#define CONTEXT_PARTITIONED (UINT64_C(1) << 63)
#define CONTEXT_FROM_STRING (UINT64_C(1) << 62) /* the number is a hash of the string */
#define CONTEXT_BETWEEN_LEADERS (UINT64_C(1) << 61)

/* MPI_COMM_SELF never talks to another process, so all of them can use the same ids. */
#define SELF_CONTEXT_ID ((uint64_t)CONTEXT_IDS)

static inline enum traffic traffic_of(uint64_t id)
{
    return (enum traffic)(id % CONTEXT_IDS);
}

static inline bool is_users_context(uint64_t id)
{
    return traffic_of(id) == TRAFFIC_USER;
}

/* The same communicator's id for another kind of traffic. */
static inline uint64_t context_id_for(uint64_t id, enum traffic traffic)
{
    return id - traffic_of(id) + traffic;
}

static inline uint64_t context_id_from_hash(uint64_t hash)
{
    return CONTEXT_FROM_STRING | hash * CONTEXT_IDS % CONTEXT_BETWEEN_LEADERS;
}

/* Each collective operation has a tag of its own, so that several can be under way:
 *
 *       30 ... 7        6           5          4        3 ... 0
 *     | number | persistent | inter | internal | kind |
 *
 * The number counts the communicator's operations. The low six bits are the operation's
 * *identity*: if one rank makes another call than the rest, its messages match none of theirs. */
#define TAG_NUMBERS (UINT64_C(1) << 24)
#define IDENTITY_BITS 6

static inline unsigned identity_bits(unsigned kind, bool internal, bool inter)
{
    return kind | (unsigned)internal << 4 | (unsigned)inter << 5;
}

static inline int collective_tag(uint64_t number, bool persistent, unsigned identity)
{
    return (int)(((number << 1 | persistent) << IDENTITY_BITS | identity) & INT_MAX);
}

static inline unsigned kind_in_tag(int tag)
{
    return (unsigned)tag & 15;
}

#endif
