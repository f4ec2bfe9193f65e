/* src/coll/area.c: no mailbox is overwritten, and no cell taken back, while a member may still read
 * it. The members run any sequence of four kinds of round, each through its own ring of mailboxes.
 * sleepers.pml shows that a wait ends once its condition holds. */
#include "steps.inc"

#define RANKS 3
#define RING 2
#define MOST_AT_ONCE (RING / 2)
#define ROUNDS 4
#define ROOT 0

/* A scatter is a BROADCAST here, and a flat reduction a GATHER or an EXCHANGE. */
mtype = { BROADCAST, GATHER, EXCHANGE, CHAIN };
#define kind plan[round]
#define writes(rank) \
    (kind == EXCHANGE || kind == BROADCAST && (rank) == ROOT || \
     kind == GATHER && (rank) != ROOT || kind == CHAIN && (rank) < RANKS - 1)
#define reads_from(rank) \
    ((rank) != _pid && writes(rank) && \
     (kind == CHAIN -> (rank) == _pid - 1 : kind != GATHER || _pid == ROOT))
#define reads_all (kind == EXCHANGE || kind == GATHER && _pid == ROOT)

#define mailbox_of(rank) ((rank) * RING + round % RING)
#define has_stamp(rank) (!reads_from(rank) || stamp[mailbox_of(rank)] == round)
#define is_intact(rank) (!reads_from(rank) || payload[mailbox_of(rank)] == round)

mtype plan[ROUNDS + 1];
byte stamp[RANKS * RING];
byte payload[RANKS * RING]; /* the round that it is of; taking its cell back spoils it */
byte rounds_ended[RANKS], shared_oldest_round = 1;

inline reclaim_before(limit) {
    do
    :: oldest_round < limit ->
        if
        :: retired[oldest_round % RING] -> payload[_pid * RING + oldest_round % RING] = 0
        :: else
        fi;
        retired[oldest_round % RING] = false;
        oldest_round++
    :: else -> break
    od
}

#define first_other (_pid == 0 -> 1 : 0)
#define second_other (_pid == 2 -> 1 : 2)
#define has_ended(rank, needed) (rounds_ended[rank] >= (needed) || removed("wait for the slowest"))

/* A member's own count needs no step of its own: it cannot change meanwhile. */
inline ask_members(needed) {
    atomic { has_ended(first_other, needed) -> slowest = rounds_ended[first_other] }
    atomic {
        has_ended(second_other, needed) ->
        slowest = (rounds_ended[second_other] < slowest -> rounds_ended[second_other] : slowest);
        if
        :: slowest >= round || removed("reclaim only what all have ended") -> slowest = round - 1
        :: else
        fi
    }
    atomic { shared_oldest_round = slowest + 1; reclaim_before(slowest + 1); slowest = 0 }
}

#define ring_is_full (round >= oldest_round + RING)

inline make_room() {
    atomic { if :: ring_is_full -> reclaim_before(shared_oldest_round) :: else fi }
    if :: ring_is_full -> ask_members(round - MOST_AT_ONCE) :: else fi
}

/* ended_by_next only saves loads, and is left out. */
inline make_room_in_chain() {
    if
    :: round < chain_first + RING && !removed("ask all until the run fills the ring") ->
        STEP("make room early in a chain", make_room())
    :: else -> STEP("wait for the next rank", rounds_ended[_pid + 1] + RING >= round)
    fi
}

/* The cell of a chain passes to its reader, and so is not retired. */
inline fill() {
    assert(!retired[round % RING]);
    retired[round % RING] = kind != CHAIN;
    payload[mailbox_of(_pid)] = round
}

inline write() {
    RELEASE("release the stamp", fill(), stamp[mailbox_of(_pid)] = round)
}

/* A stamp that is overwritten too soon leaves its reader stuck, which spin reports as well. */
inline await_stamps() {
    atomic {
        has_stamp(0) && has_stamp(1) && has_stamp(2) ->
        if
        :: reads_all || removed("reclaim only on seeing all stamps") -> reclaim_before(round)
        :: else
        fi;
        if
        :: reads_all && removed("keep this round's cell") -> reclaim_before(round + 1)
        :: else
        fi;
        /* Without the fence, the round may be seen to end before its mailboxes are read. */
        if :: removed("read before ending the round") -> rounds_ended[_pid] = round :: else fi
    }
}

inline begin_round() {
    if
    :: !kind -> if :: kind = CHAIN :: kind = BROADCAST :: kind = GATHER :: kind = EXCHANGE fi
    :: else
    fi;
    if
    :: kind != CHAIN -> STEP("begin a new run after another round", chain_first = 0)
    :: kind == CHAIN && !chain_first -> chain_first = round
    :: else
    fi
}

/* What is spoilt stays so, and so the last moment of the reading speaks for all of it. */
inline read_and_end_round() {
    assert(is_intact(0) && is_intact(1) && is_intact(2));
    rounds_ended[_pid] = round;
    /* Forgetting a round's kind once all have left it keeps the search small. */
    if
    :: rounds_ended[first_other] >= round && rounds_ended[second_other] >= round &&
       !removed("read before ending the round") -> kind = BROADCAST
    :: else
    fi;
    round++
}

active [RANKS] proctype member() {
    byte round = 1, oldest_round = 1, chain_first, slowest;
    bool retired[RING];
    do
    :: round > ROUNDS -> break
    :: atomic { round <= ROUNDS -> begin_round() }
        /* reclaim_idle_cells */
        if :: _pid == 0 && round == RING + 1 -> if :: ask_members(0) :: true fi :: else fi;
        if
        :: !writes(_pid) -> await_stamps()
        :: writes(_pid) && kind == CHAIN -> make_room_in_chain(); await_stamps(); write()
        :: else -> STEP("make room", make_room()); write(); await_stamps()
        fi;
        atomic { read_and_end_round() }
    od
}
