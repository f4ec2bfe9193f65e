/* src/p2p/outbox.c and progress.c: no sender stays asleep for room once the owner has gone to
 * sleep, although stores wait in buffers. Unless the job is crowded, a sender is also woken before
 * the owner has read a whole batch of slots. The inbox starts full.
 * known_limit is left to inbox.pml: it only ever says that there is room. */
#define RANKS 2
#include "steps.inc"
#include "bells.inc"

#define SLOTS 4
#define BATCH 2 /* both SLOTS_PER_RELEASE and SLOTS_PER_WAKE_UP */
#define EACH 2
#define has_room (claimed < released + SLOTS)

byte claimed = SLOTS, consumed, released, released_buffered;
bool crowded;
bool wants_room[RANKS], room_wanted;
bool wants_buffered[RANKS], wanted_buffered[RANKS];

/* A compare-and-swap loop acts as one step. */
inline work_off() {
    d_step { if :: has_room -> claimed++; sent++; advanced = true :: else fi }
}

inline look_for_room() {
    atomic {
        STEP("say who wants room", wants_buffered[_pid] = true);
        STEP("say that room is wanted", wanted_buffered[_pid] = true)
    }
    STEP("the sender's fence", !wants_buffered[_pid] && !wanted_buffered[_pid]);
    ticket = claimed;
    atomic { STEP("look for room again", advanced = ticket < released + SLOTS); ticket = 0 }
    !wants_buffered[_pid] && !wanted_buffered[_pid] /* an atomic update follows */
}

active [RANKS] proctype sender() {
    byte sent, ticket;
    bool advanced;
    do
    :: sent == EACH -> break
    :: else ->
        work_off();
        if
        :: advanced
        :: else ->
            grow_drowsy(_pid);
            work_off();
            if :: advanced :: else -> look_for_room() fi;
            if
            :: advanced -> wake(_pid)
            :: else -> fall_asleep(_pid); state(doorbell[_pid]) == AWAKE
            fi
        fi;
        /* The flag stays set unless the sender grows drowsy with nothing to send. */
        atomic { if :: advanced -> wants_room[_pid] = false :: true fi; advanced = false }
    od
}

inline drain_buffer(rank) {
    if
    :: d_step { wants_buffered[rank] -> wants_room[rank] = true; wants_buffered[rank] = false }
    :: atomic {
        wanted_buffered[rank] && (!wants_buffered[rank] || removed("release room_wanted")) ->
        room_wanted = true;
        wanted_buffered[rank] = false
       }
    fi
}

active proctype store_buffers() {
end:
    do
    :: drain_buffer(0)
    :: drain_buffer(1)
    :: d_step { released < released_buffered -> released = released_buffered }
    od
}

#define fenced (released == released_buffered || removed("the owner's fence"))

inline wake_senders(all) {
    if
    :: fenced && room_wanted ->
        atomic {
            released == released_buffered -> STEP("clear before waking", room_wanted = false);
            /* The one that is woken alone may be either, whichever was woken last. */
            if :: i = 0 :: !(all) -> i = 1 fi;
            left = RANKS
        }
        do
        :: atomic { left && !wants_room[i] -> i = (i + 1) % RANKS; left-- }
        :: left && wants_room[i] ->
            atomic {
                woke = state(doorbell[i]) != AWAKE;
                STEP("wake the senders", wake(i));
                i = (i + 1) % RANKS;
                left = (woke && !(all) -> 0 : left - 1);
                woke = woke && !(all)
            }
        :: !left -> break
        od;
        atomic {
            if :: removed("clear before waking") -> room_wanted = false :: else fi;
            if :: woke -> STEP("remember that there may be more", room_wanted = true) :: else fi;
            woke = false;
            i = 0
        }
    :: fenced && !room_wanted
    fi
}

#define one_sleeps (state(doorbell[0]) == ASLEEP || state(doorbell[1]) == ASLEEP)

inline consume() {
    consumed++;
    if :: consumed % BATCH == 0 -> released_buffered = consumed :: else fi
}

inline check_batch() {
    assert(crowded || !one_sleeps || consumed + SLOTS - claimed < BATCH)
}

inline offer_room() {
    if
    :: consumed % (crowded -> SLOTS : BATCH) == 0 ->
        STEP("wake for each batch", wake_senders(!crowded));
        check_batch()
    :: atomic { consumed % (crowded -> SLOTS : BATCH) != 0 -> check_batch() }
    fi
}

/* doorbell.pml shows that the next packet ends the owner's sleep. */
active proctype owner() {
    byte i, left;
    bool woke;
    if :: crowded = false :: crowded = true fi;
    do
    :: d_step { consumed < claimed -> consume() }
        offer_room()
    :: consumed == claimed && room_wanted -> wake_senders(false) /* it has run dry */
    :: consumed == claimed ->
        STEP("wake all before sleeping", wake_senders(true));
end:    if
        :: consumed < claimed
        :: atomic { consumed == claimed && one_sleeps -> assert(false) }
        fi
    od
}
