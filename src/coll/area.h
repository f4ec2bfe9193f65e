/* A team's area: shared memory where members leave data for each other in mailboxes, in numbered
 * rounds.
 *
 * Every member takes part in every round: it begins it, writes and reads mailboxes, and ends it.
 * The mailboxes of the ring are reused after RING_ROUNDS rounds, so a writer can run that far ahead
 * of the slowest member.
 *
 * A payload that is too large for its mailbox lies in a cell. Its writer cannot know when the last
 * reader is done with it. So, as in epoch-based reclamation, it *retires* the cell with the round,
 * and *reclaims* it once every member has ended that round.
 *
 * A mailbox's stamp names its round and its operation. Members in different operations therefore
 * wait for each other in vain, and the job reports the deadlock.
 *
 * Three models in tests/models/ check this: sleepers.pml that no wake-up is lost, mailboxes.pml
 * that nothing is reused too soon, and combining.pml the tree.
 */
#ifndef CHALK_COLL_AREA_H
#define CHALK_COLL_AREA_H

#include "src/p2p/context.h"
#include "src/shm/wait.h"

#define RING_ROUNDS 32
#define MOST_ROUNDS_AT_ONCE (RING_ROUNDS / 2)
#define MAILBOX_BYTES 96

/* What each member brought to an operation, in bytes. They should all agree. */
struct amounts {
    size_t least, most;
};

struct mailbox {
    OWN_LINES atomic64 stamp;
    struct amounts amounts;
    shared_offset cell; /* holds the payload, unless that fits here */
    _Alignas(16) char payload[MAILBOX_BYTES];
    /* Bit r % 64 is set if rank r may be asleep until the next stamp. */
    OWN_LINES atomic64 sleepers;
};

/* A cell that others may still be reading. */
struct retired_cell {
    shared_offset cell;
    size_t bytes;
};

struct member {
    struct mailbox mailboxes[2]; /* for exchanges, in turn */
    OWN_LINES atomic64 rounds_ended;
    OWN_LINES atomic64 sleepers;           /* as in a mailbox, for those who wait on rounds_ended */
    OWN_LINES atomic64 nodes[RING_ROUNDS]; /* of the combining tree; see combining.c */
    OWN_LINES struct retired_cell retired[RING_ROUNDS];
};

struct shared_area {
    atomic64 members_gone;
    bool crowded;                    /* as the job was when the area was made */
    OWN_LINES atomic64 oldest_round; /* as a member last found it, to save the others asking */
    struct mailbox ring[RING_ROUNDS];
    struct member members[];
};

/* One member's view. */
struct area {
    struct shared_area *shared;
    struct member *member;
    const struct context *context;
    shared_offset offset;
    uint64_t round;        /* the next one to begin, or the first of those under way */
    uint64_t oldest_round; /* every member has ended the rounds before this one */
    unsigned exchanges;
    int retired_count;
    struct link link;   /* among this process's areas with retired cells */
    uint32_t operation; /* the current one's kind and root */
};

/* One member makes the area, or gets 0 if memory is short. All join it; the last to leave frees
 * it. */
shared_offset area_create(int size);
struct area *area_join(shared_offset offset, const struct context *context);
void area_leave(struct area *area);

/* How many this process has joined and not left. */
extern unsigned areas_joined;

static inline uint64_t area_stamp(const struct area *area, uint64_t round)
{
    return round << 24 | area->operation;
}

static inline struct mailbox *ring_mailbox(const struct area *area, uint64_t round)
{
    return &area->shared->ring[round % RING_ROUNDS];
}

/* Before writing in the next `rounds` rounds, at most MOST_ROUNDS_AT_ONCE. Readers need not. */
void area_make_room(struct area *area, int rounds);

/* For a root that has written all its rounds. Waits for the readers if this process has run too far
 * ahead of them, on all its areas together. */
void area_limit_lead(struct area *area);

/* For a member that has seen proof that all the others have begun the current round. */
void area_all_arrived(struct area *area);

/* This member will not touch these rounds' mailboxes again. */
void area_end_rounds(struct area *area, int rounds);

/* A cell; running out of shared memory in the middle of a collective ends the process. */
shared_offset area_take_cell(size_t bytes);

/* The cell goes back to this process's stack once everyone has ended the round. */
void area_retire_cell(struct area *area, uint64_t round, shared_offset cell, size_t bytes);

/* Room for a payload of at most LARGEST_CELL bytes. */
char *mailbox_prepare(struct area *area, struct mailbox *mailbox, size_t bytes);

static inline char *mailbox_payload(struct mailbox *mailbox)
{
    return mailbox->cell ? cell_at(mailbox->cell)->payload : mailbox->payload;
}

/* Publishes a mailbox. Call mailbox_wake before waiting for anything that needs its readers. */
static inline void mailbox_stamp(const struct area *area, struct mailbox *mailbox, uint64_t round,
                                 struct amounts amounts)
{
    mailbox->amounts = amounts;
    /* Puts the payload, or its cell, before the stamp. Pairs with the acquire in mailbox_await. */
    store_release(&mailbox->stamp, area_stamp(area, round));
}

void mailbox_wake(const struct area *area, struct mailbox *mailbox);
void mailbox_await(const struct area *area, struct mailbox *mailbox, uint64_t round);

#endif
