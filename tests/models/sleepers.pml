/* src/coll/area.c: no wake-up is lost through the `sleepers` bits, although a stamp may wait in its
 * processor's buffer. The ranks run either an exchange, which puts its wake off, or broadcasts
 * through a ring of one mailbox, whose root waits for the readers to end their rounds. */
#define RANKS 3
#include "steps.inc"
#include "bells.inc"

#define BROADCASTS 2
#define bit_of(rank) (1 << (rank) % 2) /* so two ranks share one */

/* The words that a rank can wait for. */
#define stamp_of(rank) (rank)
#define rounds_ended(rank) (RANKS + (rank))

byte word[2 * RANKS], sleepers[2 * RANKS];
byte stamp_buffered[RANKS];
mtype = { UNDECIDED, EXCHANGE, BROADCAST };
mtype program = UNDECIDED;

#define fence (!stamp_buffered[_pid])

/* A compare-and-swap loop acts as one step. */
inline await(w, value) {
    do
    :: word[w] >= value -> break
    :: else ->
        /* A rank that sleeps has shown its own stamp, so the last to show it does not sleep. */
        atomic { fence || removed("show the stamp before the last look") -> grow_drowsy(_pid) }
        if
        :: removed("ask before looking") ->
            reached = word[w] >= value;
            sleepers[w] = sleepers[w] | bit_of(_pid)
        :: else ->
            if
            :: state(doorbell[_pid]) != AWAKE ->
                atomic { STEP("ask to be woken", sleepers[w] = sleepers[w] | bit_of(_pid)) }
            :: else
            fi;
            reached = word[w] >= value
        fi;
        if
        :: atomic { reached -> reached = false } wake(_pid); break
        :: else -> fall_asleep(_pid); state(doorbell[_pid]) == AWAKE
        fi
    od
}

inline wake_sleepers(w) {
    if
    :: sleepers[w] ->
        atomic { bits = sleepers[w]; STEP("take the bits in one update", sleepers[w] = 0) }
        if :: removed("take the bits in one update") -> sleepers[w] = 0 :: else fi;
        for (other : 0 .. RANKS - 1) {
            if :: bits & bit_of(other) -> wake(other) :: else fi
        }
        atomic { bits = 0; other = 0 }
    :: else
    fi
}

inline mailbox_wake() {
    fence || removed("the waker's fence");
    wake_sleepers(stamp_of(_pid))
}

inline exchange() {
    stamp_buffered[_pid] = 1;
    for (peer : 0 .. RANKS - 1) {
        if :: peer != _pid -> await(stamp_of(peer), 1) :: else fi
    }
    STEP("wake after the exchange", mailbox_wake())
}

inline write_bcast() {
    for (peer : 1 .. RANKS - 1) {
        await(rounds_ended(peer), round - 1)
    }
    stamp_buffered[_pid] = round;
    STEP("wake after a broadcast", mailbox_wake())
}

inline read_bcast() {
    await(stamp_of(0), round);
    word[rounds_ended(_pid)]++;
    STEP("wake after a round", wake_sleepers(rounds_ended(_pid)))
}

active [RANKS] proctype member() {
    byte round, peer, other, bits;
    bool reached;
    if
    :: program == EXCHANGE -> exchange()
    :: program == BROADCAST ->
        for (round : 1 .. BROADCASTS) {
            if :: _pid == 0 -> write_bcast() :: else -> read_bcast() fi
        }
    fi
}

inline drain_buffer(rank) {
    atomic {
        stamp_buffered[rank] ->
        word[stamp_of(rank)] = stamp_buffered[rank];
        stamp_buffered[rank] = 0
    }
}

active proctype store_buffers() {
    if :: program = EXCHANGE :: program = BROADCAST fi;
end:
    do
    :: drain_buffer(0)
    :: drain_buffer(1)
    :: drain_buffer(2)
    od
}
