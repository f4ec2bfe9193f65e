/* src/shm/doorbell.h: no wake-up is lost, although a store may wait in its processor's buffer while
 * later loads go ahead. One process sleeps until it has seen both a flag and a message. */
#include "steps.inc"

mtype = { AWAKE, DROWSY, ASLEEP };

mtype doorbell = AWAKE;
bool in_futex;
bool flag, claimed, published;
bool drowsy_buffered, flag_buffered, published_buffered;

active proctype store_buffers() {
end:
    do
    :: d_step { drowsy_buffered -> doorbell = DROWSY; drowsy_buffered = false }
    :: d_step { flag_buffered -> flag = true; flag_buffered = false }
    :: d_step { published_buffered -> published = true; published_buffered = false }
    od
}

inline ring_if_not_awake() {
    if
    :: doorbell == AWAKE
    :: else ->
        d_step { seen = doorbell; doorbell = AWAKE }
        if :: seen == ASLEEP -> STEP("wake the futex", in_futex = false) :: else fi
    fi
}

active proctype flag_setter() {
    mtype seen;
    flag_buffered = true;
    STEP("the waker's fence", !flag_buffered);
    ring_if_not_awake()
}

/* The claim is the sender's only fence, so it may look at the doorbell before its message shows. */
active proctype sender() {
    mtype seen;
    claimed = true;
    published_buffered = true;
    ring_if_not_awake()
}

active proctype sleeper() {
    bool got_flag, got_message, has_news;
    do
    :: flag && !got_flag -> got_flag = true
    :: published && !got_message -> got_message = true
    :: got_flag && got_message -> break
    :: else ->
        drowsy_buffered = true;
        STEP("the sleeper's fence", !drowsy_buffered);
        has_news = false;
        STEP("look at the flag again", has_news = flag && !got_flag);
        has_news = has_news || published && !got_message;
        STEP("look for claimed slots", has_news = has_news || claimed && !got_message);
        !drowsy_buffered; /* what follows is an atomic update, and so a fence */
        if
        :: has_news -> doorbell = AWAKE
        :: else ->
            atomic {
                if
                :: doorbell == DROWSY || removed("compare when falling asleep") -> doorbell = ASLEEP
                :: else
                fi
            }
            atomic { in_futex = doorbell == ASLEEP }
            !in_futex
        fi
    od
}
