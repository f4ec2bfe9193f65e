/* A team's board: shared memory where members leave notes for each other, in numbered rounds.
 *
 * Every member takes part in every round: it begins it, writes and reads notes, and ends it. Notes
 * are reused after RING_ROUNDS rounds, so a writer can run that far ahead of the slowest member.
 *
 * A note's stamp names its round and its operation. Members in different operations therefore wait
 * for each other in vain, and the job reports the deadlock.
 */
#ifndef CHALK_COLL_BOARD_H
#define CHALK_COLL_BOARD_H

#include "src/p2p/context.h"
#include "src/shm/wait.h"

#define RING_ROUNDS 32
#define MOST_ROUNDS_AT_ONCE (RING_ROUNDS / 2)
#define NOTE_BYTES 96

/* What each member brought to an operation, in bytes. They should all agree. */
struct amounts {
    size_t least, most;
};

struct note {
    OWN_LINES atomic64 stamp;
    struct amounts amounts;
    shared_offset cell; /* holds the payload, unless that fits here */
    _Alignas(16) char payload[NOTE_BYTES];
    OWN_LINES atomic64
        sleepers; /* bit r % 64 is set if rank r may be asleep until the next stamp */
};

/* A cell that others may still be reading. */
struct lent_cell {
    shared_offset cell;
    size_t bytes;
};

struct seat {
    struct note notes[2]; /* for exchanges, in turn */
    OWN_LINES atomic64 rounds_ended;
    OWN_LINES atomic64 sleepers;
    OWN_LINES atomic64 meetings[RING_ROUNDS]; /* see combining.c */
    OWN_LINES struct lent_cell lent[RING_ROUNDS];
};

struct shared_board {
    atomic64 members_gone;
    bool crowded;               /* as the job was when the board was made */
    OWN_LINES atomic64 settled; /* saves each writer from asking everyone */
    struct note ring[RING_ROUNDS];
    struct seat seats[];
};

/* One member's view. */
struct board {
    struct shared_board *shared;
    struct seat *seat;
    const struct context *context;
    shared_offset offset;
    uint64_t round;   /* the next one to begin, or the first of those under way */
    uint64_t settled; /* every member has ended the rounds before this one */
    unsigned exchanges;
    int lent_count;
    struct link lending; /* among this process's boards with lent cells */
    uint32_t operation;  /* the current one's kind and root */
};

/* One member makes the board, or gets 0 if memory is short. All join it; the last to leave frees
 * it. */
shared_offset board_create(int size);
struct board *board_join(shared_offset offset, const struct context *context);
void board_leave(struct board *board);

/* How many this process has joined and not left. */
extern unsigned boards_joined;

static inline uint64_t board_stamp(const struct board *board, uint64_t round)
{
    return round << 24 | board->operation;
}

static inline struct note *ring_note(const struct board *board, uint64_t round)
{
    return &board->shared->ring[round % RING_ROUNDS];
}

/* Before writing in the next `rounds` rounds, at most MOST_ROUNDS_AT_ONCE. Readers need not. */
void board_make_room(struct board *board, int rounds);

/* For a root that has written all its rounds. Waits for the readers if this process has run too far
 * ahead of them, on all its boards together. */
void board_limit_lead(struct board *board);

/* For a member that has seen proof that all the others have begun the current round. */
void board_all_arrived(struct board *board);

/* This member will not touch these rounds' notes again. */
void board_end_rounds(struct board *board, int rounds);

/* A cell; running out of shared memory in the middle of a collective ends the process. */
shared_offset board_take_cell(size_t bytes);

static inline struct cell *cell_at(shared_offset cell)
{
    return shared_at(cell);
}

/* Gives the cell back to this process's stack once everyone has ended the round. */
void board_lend(struct board *board, uint64_t round, shared_offset cell, size_t bytes);

/* Room for a payload of at most LARGEST_CELL bytes. */
char *note_prepare(struct board *board, struct note *note, size_t bytes);

static inline char *note_payload(struct note *note)
{
    return note->cell ? cell_at(note->cell)->payload : note->payload;
}

/* After stamping a note, call note_wake before waiting for anything that needs its readers. */
static inline void note_stamp(const struct board *board, struct note *note, uint64_t round,
                              struct amounts amounts)
{
    note->amounts = amounts;
    store_release(&note->stamp, board_stamp(board, round));
}

void note_wake(const struct board *board, struct note *note);
void note_await(const struct board *board, struct note *note, uint64_t round);

#endif
