/* rma/queue.c and queued_access.c: each active message runs once and in order, whoever holds the
 * lock; an answer stays until it is collected; queue_drain leaves nothing behind; and every wait
 * ends. The owner may stay away from MPI, and the kernel may refuse any copy by an origin. */
#include "steps.inc"

#define SLOTS 2
#define ORIGINS 2

#define VACANT 0
#define SUBMITTED 1
#define ANSWERED 2
#define PHASES 3
#define stamp_for(ticket, phase) ((ticket) / SLOTS * PHASES + (phase))
#define has_reached(ticket, phase) (stamp[(ticket) % SLOTS] >= stamp_for(ticket, phase))
#define move_to(ticket, phase) stamp[(ticket) % SLOTS] = stamp_for(ticket, phase)
#define message_for(ticket) (10 + (ticket))
#define answer_to(ticket) (20 + (ticket))

mtype = { RESTS, WANTED, DISMISSED };

/* Everything at once has ten million states, so each run leaves something out. */
mtype = { UNDECIDED, ONE_ORIGIN, ONE_LAP, ONLY_ORIGINS_SERVE };
mtype run_with = UNDECIDED;

byte stamp[SLOTS], data[SLOTS], served, issued;
bool answers[SLOTS], lock, in_futex;
mtype thread_state = RESTS;
byte submitted, have_run, finished; /* for the assertions */

inline run_message() {
    assert(next == have_run && data[next % SLOTS] == message_for(next));
    data[next % SLOTS] = (answers[next % SLOTS] -> answer_to(next) : 0);
    have_run++
}

inline pass_slot_on() {
    if
    :: answers[next % SLOTS] && !removed("keep the slot for its answer") -> move_to(next, ANSWERED)
    :: else -> move_to(next, PHASES)
    fi
}

#define may_be_refused (remote_may_work && run_with != ONLY_ORIGINS_SERVE)
#define may_serve (next < limit && has_reached(next, SUBMITTED))

/* A submitted slot stays so while the lock is held, so seeing it and serving it are one step. */
inline serve_and_unlock() {
    do
    :: atomic { may_serve -> run_message(); pass_slot_on(); next++ }
    :: may_serve && removed("release the served slot") -> pass_slot_on(); run_message(); next++
    :: may_serve && removed("release the count") ->
        served = next + 1;
        atomic { run_message(); pass_slot_on(); next++ }
    :: atomic { may_serve && may_be_refused -> remote_may_work = false; break }
    :: !may_serve -> break
    od;
    RELEASE("release the lock", served = next; next = 0; limit = 0, lock = false)
}

#define may_take_lock (!lock || removed("test the lock"))

inline take_lock() {
    lock = true;
    next = served;
    limit = next + SLOTS
}

inline drain() {
    next = served;
    if
    :: atomic { has_reached(next, SUBMITTED) -> next = 0 }
        atomic { may_take_lock -> take_lock() }
        serve_and_unlock()
    :: atomic { !has_reached(next, SUBMITTED) -> next = 0 }
    fi
}

inline wake_thread() {
    if
    :: atomic { !remote_may_work && thread_state == RESTS -> thread_state = WANTED }
        atomic { STEP("wake the thread", in_futex = false) }
    :: !remote_may_work && thread_state != RESTS
    fi
}

/* The polls that can change nothing are left out, so a wait that never ends either blocks or comes
 * back to the accept label for ever. spin reports both. */
inline await_phase(ticket, phase) {
    do
    :: has_reached(ticket, phase) -> break
    :: !has_reached(ticket, phase) && !lock && has_reached(served, SUBMITTED) &&
       (remote_may_work || thread_state == RESTS) ->
accept: if
        :: atomic { remote_may_work && may_take_lock -> take_lock() }
            serve_and_unlock();
            if :: remote_may_work :: wake_thread() fi
        :: remote_may_work && lock
        :: wake_thread()
        fi
    od
}

inline reserve() {
    do
    :: atomic { seen = issued; ticket = seen / 2 }
        if
        :: !has_reached(ticket, VACANT) && !removed("wait for a vacant slot") ->
            if
            :: oldest < newest && !removed("collect rather than wait") -> break
            :: else -> await_phase(ticket, VACANT)
            fi
        :: else ->
            if
            :: atomic {
                seen % 2 == 0 && (issued == seen || removed("compare when reserving")) ->
                issued = seen + (removed("keep other origins out") -> 2 : 1);
                reserved = true
               }
                break
            :: issued != seen
            fi
        fi
    od;
    seen = 0
}

inline fill() {
    data[ticket % SLOTS] = message_for(ticket);
    answers[ticket % SLOTS] = wants_answers
}

inline submit() {
    RELEASE("release the submitted slot", fill(), move_to(ticket, SUBMITTED));
    atomic {
        STEP("keep other origins out", issued = 2 * (ticket + 1));
        if :: submitted <= ticket -> submitted = ticket + 1 :: else fi;
        reserved = false;
        unsent--;
        if :: wants_answers -> awaited[newest] = ticket; newest++ :: else fi
    }
}

inline collect() {
    atomic { ticket = awaited[oldest]; awaited[oldest] = 0; oldest++ }
    await_phase(ticket, ANSWERED);
    RELEASE("release the collected slot", assert(data[ticket % SLOTS] == answer_to(ticket)),
            move_to(ticket, PHASES))
}

active [ORIGINS] proctype origin() {
    byte next, limit, seen, ticket, unsent, oldest, newest, awaited[SLOTS + 1];
    bool remote_may_work = true, wants_answers, reserved;
    atomic {
        if
        :: run_with == ONE_ORIGIN -> unsent = (_pid == 0 -> SLOTS + 1 : 0)
        :: run_with == ONE_LAP -> unsent = 1
        :: run_with == ONLY_ORIGINS_SERVE -> unsent = SLOTS - _pid
        fi;
        if
        :: unsent == 0 -> goto done
        :: unsent > 0 && run_with != ONE_LAP -> wants_answers = true
        :: unsent > 0
        fi
    }
    do
    :: unsent > 0 || oldest < newest ->
        if :: unsent > 0 -> reserve() :: else fi;
        if :: reserved -> submit() :: else -> collect() fi
    :: else -> break
    od;
    await_phase(ticket, ANSWERED); /* queue_flush */
    assert(have_run > ticket);
done:
    atomic { finished++; ticket = 0; remote_may_work = false; wants_answers = false }
}

active proctype owner() {
    byte next, limit, due;
    bool remote_may_work;
    if :: run_with = ONE_ORIGIN :: run_with = ONE_LAP :: run_with = ONLY_ORIGINS_SERVE fi;
    if :: run_with == ONLY_ORIGINS_SERVE -> goto away :: else fi;
    if
    :: due = submitted; drain(); atomic { assert(have_run >= due); due = 0 }
    :: atomic { has_reached(served, SUBMITTED) && may_take_lock -> take_lock() }
        serve_and_unlock()
    :: true
    fi;
away:
    atomic { finished == ORIGINS -> thread_state = DISMISSED }
    STEP("wake the dismissed thread", in_futex = false)
}

active proctype service_thread() {
    byte next, limit;
    bool remote_may_work;
    do
    :: thread_state == DISMISSED -> break
    :: else ->
        if
        :: atomic { thread_state == WANTED -> thread_state = RESTS }
           STEP("serve when woken", drain())
        :: thread_state != WANTED
        fi;
        atomic { in_futex = thread_state == RESTS || removed("compare in the futex") }
        !in_futex
    od
}
