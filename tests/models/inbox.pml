/* src/shm/inbox.h: every message arrives once, whole, and in its writer's order. */
#include "steps.inc"

#define SLOTS 4
#define BATCH 2
#define WRITERS 2
#define EACH 3

byte claimed, known_limit, released;
byte writer_of[SLOTS], number_of[SLOTS], ready[SLOTS];

inline check_room() {
    if
    :: ticket < known_limit
    :: else ->
        limit = released + SLOTS;
        if
        :: ticket >= limit -> claimed < released + SLOTS; goto claim
        :: else -> known_limit = limit
        fi
    fi
}

active [WRITERS] proctype writer() {
    byte sent, ticket, limit;
    do
    :: sent == EACH -> break
    :: else ->
claim:  ticket = claimed;
        STEP("check for room", check_room());
        atomic {
            STEP("compare when claiming", if :: claimed != ticket -> goto claim :: else fi);
            claimed = ticket + 1
        }
        /* Without the release, the flag may be seen before the contents. */
        if :: removed("release the flag") -> ready[ticket % SLOTS] = ticket + 1 :: else fi;
        writer_of[ticket % SLOTS] = _pid;
        number_of[ticket % SLOTS] = sent + 1;
        ready[ticket % SLOTS] = ticket + 1;
        sent++
    od
}

inline release(consumed) {
    if :: (consumed) % BATCH == 0 -> released = consumed :: else fi
}

active proctype owner() {
    byte ticket, from, got[WRITERS];
    do
    :: ticket == WRITERS * EACH -> break
    :: else ->
        ready[ticket % SLOTS] == ticket + 1;
        if :: removed("release the slots") -> release(ticket + 1) :: else fi;
        from = writer_of[ticket % SLOTS];
        got[from]++;
        assert(number_of[ticket % SLOTS] == got[from]);
        ticket++;
        release(ticket)
    od
}
