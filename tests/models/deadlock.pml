/* mpiexec's proof of deadlock never raises a false alarm, although it reads one doorbell at a time.
 * Each rank runs any program of sends and receives. */
#define RANKS 2
#define COUNT_SLEEPS
#include "steps.inc"
#include "bells.inc"

#define SENDS 4

byte mail[RANKS], sent;

active [RANKS] proctype rank() {
    do
    :: atomic { sent < SENDS -> sent++; mail[1 - _pid]++ }
        STEP("wake the receiver", wake(1 - _pid))
    :: true ->
       do
       :: atomic { mail[_pid] > 0 -> mail[_pid]-- } break
       :: else ->
            grow_drowsy(_pid);
            if
            :: mail[_pid] > 0 && !removed("look again when drowsy") -> wake(_pid)
            :: else -> fall_asleep(_pid)
            fi;
end:        state(doorbell[_pid]) == AWAKE
       od
    od
}

active proctype mpiexec() {
    byte first[RANKS], i;
    for (i : 0 .. RANKS - 1) {
        first[i] = doorbell[i];
        if :: state(first[i]) != ASLEEP -> goto no_proof :: else fi
    }
    for (i : 0 .. RANKS - 1) {
        STEP("read twice", if :: doorbell[i] != first[i] -> goto no_proof :: else fi)
    }
    atomic {
        for (i : 0 .. RANKS - 1) {
            assert(state(doorbell[i]) == ASLEEP && mail[i] == 0)
        }
    }
no_proof:
    skip
}
