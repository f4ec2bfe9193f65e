/* src/p2p/outbox.c and release_slot: a sender that sleeps for room is woken before the owner has
 * freed a whole batch of slots, although stores wait in buffers. The inbox starts full.
 * known_limit is left to inbox.pml: it only ever says that there is room. */
#define RANKS 2
#include "steps.inc"
#include "bells.inc"

#define SLOTS 4
#define BATCH 2
#define EACH 3
#define has_room (claimed < consumed + SLOTS)

byte claimed = SLOTS, consumed, consumed_buffered;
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
    atomic { STEP("look for room again", advanced = ticket < consumed + SLOTS); ticket = 0 }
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
    :: d_step { consumed < consumed_buffered -> consumed = consumed_buffered }
    od
}

inline wake_senders() {
    STEP("the owner's fence", consumed == consumed_buffered);
    if
    :: room_wanted ->
        consumed == consumed_buffered;
        atomic { STEP("clear before waking", room_wanted = false) }
        for (i : 0 .. RANKS - 1) {
            if :: wants_room[i] -> STEP("wake the senders", wake(i)) :: else fi
        }
        if :: removed("clear before waking") -> room_wanted = false :: else fi
    :: else
    fi
}

active proctype owner() {
    byte i;
end:
    do
    :: d_step { consumed_buffered < claimed -> consumed_buffered++ }
        if :: consumed_buffered % BATCH == 0 -> wake_senders() :: else fi;
        d_step {
            for (i : 0 .. RANKS - 1) {
                assert(state(doorbell[i]) != ASLEEP || consumed_buffered + SLOTS - claimed < BATCH)
            }
            i = 0
        }
    od
}
