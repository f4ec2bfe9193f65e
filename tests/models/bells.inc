/* The doorbells of src/shm/doorbell.c, for models that build on them. doorbell.pml shows that their
 * fences let these models assume that every store is seen at once. */
#define AWAKE 0
#define DROWSY 1
#define ASLEEP 2
#define state(bell) ((bell) % 4)

byte doorbell[RANKS];

inline wake(rank) {
    d_step { doorbell[rank] = doorbell[rank] - state(doorbell[rank]) + AWAKE }
}

inline grow_drowsy(rank) {
    atomic {
        doorbell[rank] = doorbell[rank] - state(doorbell[rank]) + DROWSY;
#ifdef COUNT_SLEEPS
        STEP("count the sleeps", doorbell[rank] = doorbell[rank] + 4)
#endif
    }
}

/* Leaves the rank awake if somebody rang while it was drowsy. */
inline fall_asleep(rank) {
    d_step {
        if
        :: state(doorbell[rank]) == DROWSY -> doorbell[rank] = doorbell[rank] - DROWSY + ASLEEP
        :: else
        fi
    }
}
