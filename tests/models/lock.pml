/* rma/lock.h and lock.c: an exclusive holder is alone, and nobody sleeps for ever on a free lock.
 * A rank may stand back for a starving one at any attempt; it then stays awake and tries again. */
#define RANKS 3
#include "steps.inc"
#include "bells.inc"

#define WANTED 1
#define EXCLUSIVE 2
#define ONE_SHARER 4
#define is_open(word) (share == EXCLUSIVE -> (word) <= WANTED : !((word) & EXCLUSIVE))

byte word, sharers, writers;
bool awaits[RANKS];

/* A compare-and-swap loop acts as one step. */
inline attempt() {
    atomic {
        if
        :: is_open(word) || removed("test the word") -> word = word + share; taken = true
        :: is_open(word) && patience > 0 -> patience--; stood_back = true
        :: else -> STEP("say that it is wanted", word = word | WANTED)
        fi
    }
}

inline await_lock() {
    STEP("say who waits", awaits[_pid] = true);
    do
    :: stood_back = false;
        attempt();
        if :: taken -> break :: else fi;
        grow_drowsy(_pid);
        STEP("try again when drowsy", attempt());
        if :: taken -> wake(_pid); break :: else fi;
        if
        :: stood_back -> wake(_pid)
        :: else -> fall_asleep(_pid); state(doorbell[_pid]) == AWAKE
        fi
    od;
    awaits[_pid] = false
}

inline acquire() {
    /* The fast path of lock_acquire may fail even on an open lock. */
    if
    :: atomic { is_open(word) -> word = word + share; taken = true }
    :: await_lock()
    fi
}

inline release() {
    d_step { was_wanted = word & WANTED; word = word - share; taken = false }
    if
    :: was_wanted ->
        word = word & ~WANTED;
        for (other : 0 .. RANKS - 1) {
            if :: awaits[other] -> STEP("wake the waiters", wake(other)) :: else fi
        }
        other = 0
    :: else
    fi
}

active [RANKS] proctype origin() {
    byte share, other, patience = 1;
    bool taken, stood_back, was_wanted;
    if :: share = EXCLUSIVE :: share = ONE_SHARER fi;
    acquire();
    if
    :: share == EXCLUSIVE -> writers++; assert(writers == 1 && sharers == 0); writers--
    :: else -> sharers++; assert(writers == 0); sharers--
    fi;
    release()
}
