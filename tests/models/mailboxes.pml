/* src/coll/area.c and shared_memory.c: no mailbox is overwritten, and no cell taken back, while a
 * member may still read it. The members run any sequence of broadcasts and exchanges.
 * sleepers.pml shows that a wait ends once its condition holds. */
#include "steps.inc"

#define RANKS 3
#define RING 2
#define MOST_AT_ONCE (RING / 2)
#define ROUNDS 4

/* A round's plan is its root, or one of these. */
#define EXCHANGE RANKS
#define UNDECIDED (RANKS + 1)

#define ring_mailbox (round % RING)
#define mailbox_of(rank) (RING + 2 * (rank) + turn)
#define cell_for(rank) ((round - 1) * RANKS + (rank) + 1)

byte plan[ROUNDS + 1] = UNDECIDED;
byte stamp[RING + 2 * RANKS], cell[RING + 2 * RANKS];
bit filled[ROUNDS * RANKS + 1]; /* taking a cell back spoils it */
byte rounds_ended[RANKS], shared_oldest_round = 1;

inline reclaim_before(limit) {
    do
    :: oldest_round < limit ->
        filled[retired[oldest_round % RING]] = false;
        retired[oldest_round % RING] = 0;
        oldest_round++
    :: else -> break
    od
}

inline ask_members(needed) {
    atomic { slowest = ROUNDS; peer = 0 }
    do
    :: atomic {
        peer < RANKS && (rounds_ended[peer] >= needed || removed("wait for the slowest")) ->
        slowest = (rounds_ended[peer] < slowest -> rounds_ended[peer] : slowest);
        if :: removed("reclaim only what all have ended") -> slowest = round - 1 :: else fi;
        peer++
       }
    :: atomic { peer == RANKS -> shared_oldest_round = slowest + 1; peer = 0 } break
    od;
    atomic { reclaim_before(slowest + 1); slowest = 0 }
}

inline make_room() {
    if
    :: round + 1 > oldest_round + RING ->
        atomic { reclaim_before(shared_oldest_round) }
        if :: round + 1 > oldest_round + RING -> ask_members(round - MOST_AT_ONCE) :: else fi
    :: else
    fi
}

inline fill(mailbox) {
    assert(!retired[round % RING]);
    retired[round % RING] = cell_for(_pid);
    cell[mailbox] = cell_for(_pid);
    filled[cell_for(_pid)] = true
}

inline write(mailbox) {
    RELEASE("release the stamp", fill(mailbox), stamp[mailbox] = round)
}

#define is_intact(mailbox, writer) (cell[mailbox] == cell_for(writer) && filled[cell_for(writer)])

/* Without the fence, the round may be seen to end before its mailboxes are read. */
inline end_too_early() {
    atomic {
        if :: removed("read before ending the round") -> rounds_ended[_pid] = round :: else fi
    }
}

inline exchange() {
    STEP("make room for an exchange", make_room());
    atomic { STEP("take two mailboxes in turn", turn = !turn) }
    write(mailbox_of(_pid));
    for (peer : 0 .. RANKS - 1) {
        stamp[mailbox_of(peer)] == round
    }
    atomic {
        reclaim_before(round);
        if :: removed("keep this round's cell") -> reclaim_before(round + 1) :: else fi
    }
    /* What is spoilt stays so, and so the last moment of the reading speaks for all of it. */
    atomic {
        for (peer : 0 .. RANKS - 1) {
            assert(peer == _pid || is_intact(mailbox_of(peer), peer))
        }
        peer = 0
    }
}

active [RANKS] proctype member() {
    byte round = 1, oldest_round = 1, retired[RING], peer, slowest;
    bit turn;
    do
    :: round > ROUNDS -> break
    :: else ->
        atomic {
            if
            :: plan[round] == UNDECIDED ->
                if :: plan[round] = 0 :: plan[round] = 1 :: plan[round] = EXCHANGE fi
            :: else
            fi
        }
        /* reclaim_idle_cells */
        if :: _pid == 0 && round == RING + 1 -> ask_members(0) :: true fi;
        if
        :: plan[round] == EXCHANGE -> exchange()
        :: plan[round] == _pid ->
            STEP("make room for a broadcast", make_room());
            write(ring_mailbox)
        :: else ->
            stamp[ring_mailbox] == round;
            end_too_early();
            assert(is_intact(ring_mailbox, plan[round]))
        fi;
        atomic { rounds_ended[_pid] = round; round++ }
    od
}
