/* mpiexec's proof of deadlock (tools/mpiexec/report/diagnosis.c) never raises a false alarm, although it
 * reads one doorbell at a time. Each rank runs any program of sends and receives. */
#define RANKS 2
#define COUNT_SLEEPS
#include "steps.inc"
#include "bells.inc"

#define SENDS 4

byte mail[RANKS], sent;
bool questioned[RANKS];
byte stated[RANKS]; /* the sleep that a rank's statement names */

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
            :: else ->
                atomic {
                    if
                    :: questioned[_pid] ->
                        stated[_pid] = doorbell[_pid] - state(doorbell[_pid]) + ASLEEP;
                        questioned[_pid] = false
                    :: else
                    fi
                }
                fall_asleep(_pid)
            fi;
end:        state(doorbell[_pid]) == AWAKE
       od
    od
}

active proctype mpiexec() {
    byte i;
    for (i : 0 .. RANKS - 1) {
        questioned[i] = true;
        wake(i)
    }
    for (i : 0 .. RANKS - 1) {
end:    !questioned[i]
    }
    for (i : 0 .. RANKS - 1) {
        if :: state(doorbell[i]) != ASLEEP -> goto no_proof :: else fi;
        STEP("compare with the statement", if :: doorbell[i] != stated[i] -> goto no_proof :: else fi)
    }
    atomic {
        for (i : 0 .. RANKS - 1) {
            assert(state(doorbell[i]) == ASLEEP && mail[i] == 0)
        }
    }
no_proof:
    skip
}
