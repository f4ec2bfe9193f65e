/* A shared area: memory where a team's members leave data for each other in mailboxes, in numbered
 * rounds.
 *
 * Every member takes part in every round: it may write its own mailbox and read the others', and
 * then ends the round. Each has a ring of RING_ROUNDS mailboxes, so a writer can run that far ahead
 * of the slowest member.
 *
 * A payload that is too large for its mailbox lies in a cell. Its writer cannot know when the last
 * reader is done with it. So, as in epoch-based reclamation, it *retires* the cell with the round,
 * and *reclaims* it once every member has ended that round.
 *
 * A mailbox's stamp names its round and its operation. Members in different operations therefore
 * wait for each other in vain, and the job reports the deadlock.
 *
 * Nothing here waits. A function that needs another member returns false, and is to be called again
 * once area_can_go_on holds. That is what lets a collective pause and resume.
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

/* In place of a rank: the ring for results, which whoever has finished one writes. */
#define RESULTS (-1)

/* What each member brought to an operation, in bytes. They should all agree. */
struct amounts {
    size_t least, most;
};

static inline struct amounts exactly(size_t bytes)
{
    return (struct amounts){bytes, bytes};
}

struct mailbox {
    OWN_LINES atomic64 stamp;
    struct amounts amounts;
    shared_offset cell; /* holds the payload, unless that fits here */
    _Alignas(16) char payload[MAILBOX_BYTES];
};

/* A cell that others may still be reading. */
struct retired_cell {
    shared_offset cell;
    size_t bytes;
};

struct member {
    OWN_LINES atomic64 rounds_ended;
    atomic64 starts; /* of operations in the background; for reports */
    /* Bit r % 64 is set if rank r may be asleep until this member stamps, or ends a round. */
    OWN_LINES atomic64 sleepers;
    OWN_LINES atomic64 nodes[RING_ROUNDS]; /* of the combining tree; see combining.c */
    OWN_LINES struct retired_cell retired[RING_ROUNDS];
};

/* The mailboxes follow the members. Those of one round lie together, on few pages. */
struct shared_area {
    atomic64 members_gone;
    bool crowded;                    /* as the job was when the area was made */
    OWN_LINES atomic64 oldest_round; /* as a member last found it, to save the others asking */
    OWN_LINES atomic64 sleepers;     /* as a member's, for those who wait for RESULTS */
    OWN_LINES atomic64 arrivals;     /* see all_have_arrived */
    struct member members[];
};

/* One member's view. */
struct area {
    struct shared_area *shared;
    struct member *member;
    struct mailbox *mailboxes;
    const struct context *context;
    shared_offset offset;
    uint64_t round;        /* the next one to begin, or the first of those under way */
    uint64_t oldest_round; /* every member has ended the rounds before this one */
    uint32_t operation;    /* the current one's kind and root */
    uint64_t arrivals_due,
        arrived_in;       /* its count after the latest round that used it; that round */
    int stamps_seen;      /* by area_has_stamps, in this round */
    bool has_new_results; /* whose readers it has yet to wake */
    uint64_t chain_first, chain_last, ended_by_next; /* see area_has_room_in_chain */
    int retired_count;
    struct link link; /* among this process's areas with retired cells */

    /* What it has paused for: that a word of `writer` is from `least` to `most`. */
    struct {
        const atomic64 *word;
        uint64_t least, most;
        int writer;
    } awaited;
};

/* One member makes the area, or gets 0 if memory is short. All join it; the last to leave frees
 * it. */
shared_offset area_create(int size);
struct area *area_join(shared_offset offset, const struct context *context);
void area_leave(struct area *area);

/* The wait_condition of a member that has paused. */
bool area_can_go_on(void *area);

/* Always false. For a member that has found another in a different operation. */
bool area_pause_for_ever(struct area *area);

/* Needed before writing in the next `rounds` rounds, at most MOST_ROUNDS_AT_ONCE. */
bool area_has_room(struct area *area, int rounds);

/* The same for one round whose mailbox only the next rank reads, and in which no cell is retired.
 * In a long run of such rounds, a member need not wait for the end of the chain. */
bool area_has_room_in_chain(struct area *area);

/* For a member that has ended its last round. False while this process is too far ahead of the
 * readers, on all its areas together. */
bool area_end_operation(struct area *area);

/* For a member that has seen proof that all the others have begun the current round. */
void area_all_arrived(struct area *area);

/* This member will not touch these rounds' mailboxes again. */
void area_end_rounds(struct area *area, int rounds);

/* As cell_take, for a rank. Running out of shared memory in the middle of a collective ends the
 * process. */
shared_offset area_take_cell(const struct area *area, size_t bytes, int emptier);

/* The cell is reclaimed once everyone has ended the round. */
void area_retire_cell(struct area *area, uint64_t round, shared_offset cell, size_t bytes);

static inline uint64_t area_stamp(const struct area *area, uint64_t round)
{
    return round << 24 | area->operation;
}

static inline struct mailbox *mailbox_in(const struct area *area, uint64_t round, int writer)
{
    return &area->mailboxes[round % RING_ROUNDS * (area->context->size + 1) + (writer + 1)];
}

/* In the current round. */
static inline struct mailbox *mailbox_of(const struct area *area, int writer)
{
    return mailbox_in(area, area->round, writer);
}

/* Room for a payload of at most LARGEST_CELL bytes, in this member's mailbox. */
char *mailbox_prepare(struct area *area, size_t bytes);

/* The same in a chain. The reader keeps the cell, whose `progress` is the size it was taken for. */
char *mailbox_prepare_gift(struct area *area, size_t bytes);

static inline char *mailbox_payload(struct mailbox *mailbox)
{
    return mailbox->cell ? cell_at(mailbox->cell)->payload : mailbox->payload;
}

/* Publishes this member's mailbox. Its readers are woken when it pauses or ends its operation: the
 * fence that waking needs would hold up its own reads. */
void mailbox_stamp(struct area *area, struct amounts amounts);

/* The same for a mailbox of RESULTS. */
void mailbox_stamp_result(struct area *area, uint64_t round, struct amounts amounts);

bool mailbox_is_stamped(struct area *area, uint64_t round, int writer);

/* The same for the other members from rank `first` up to `end`, in the current round. */
bool area_has_stamps(struct area *area, int first, int end);

/* The same for all of them, in a round in which every member stamps and then calls this. */
bool area_has_exchanged(struct area *area);

#endif
