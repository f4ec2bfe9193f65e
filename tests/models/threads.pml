/* The snapshot of instruments/report/stuck_threads.c never finds all threads stuck while one can run,
 * although /proc shows one fact about one thread at a time. Threads wake each other, and block in
 * waits that only another thread can end, or in others. */
#include "steps.inc"

#define THREADS 2
#define WAKES 7

/* The kernel shows a thread as sleeping from just before it leaves its core, and shows its system
 * call until just after it has been woken. */
mtype = { RUNNING, LEAVING, BLOCKED, WOKEN };
#define shows_sleep(i) (phase[i] == LEAVING || phase[i] == BLOCKED)
#define shows_call(i) (phase[i] == BLOCKED || phase[i] == WOKEN)

mtype phase[THREADS] = RUNNING;
bool timed[THREADS];
byte switches[THREADS], wakes;

inline wake(thread) {
    if
    :: phase[thread] == BLOCKED -> phase[thread] = WOKEN
    :: phase[thread] == LEAVING -> phase[thread] = RUNNING
    :: else
    fi;
    wakes++
}

active [THREADS] proctype thread() {
end:
    do
    :: atomic { phase[_pid] == RUNNING && wakes < WAKES -> wake(1 - _pid) }
    :: atomic { phase[_pid] == RUNNING -> phase[_pid] = LEAVING; timed[_pid] = false }
    :: atomic { phase[_pid] == RUNNING -> phase[_pid] = LEAVING; timed[_pid] = true }
    :: atomic { phase[_pid] == LEAVING -> phase[_pid] = BLOCKED; switches[_pid]++ }
    :: atomic { phase[_pid] == BLOCKED && timed[_pid] && wakes < WAKES -> wake(_pid) }
    :: atomic { phase[_pid] == WOKEN -> phase[_pid] = RUNNING }
    od
}

active proctype watcher() {
    byte pass, i, sum, first;
    for (pass : 1 .. 3) {
        sum = 0;
        for (i : 0 .. THREADS - 1) {
            atomic {
                STEP("read the state", if :: !shows_sleep(i) -> goto doubt :: else fi)
                sum = sum + switches[i]
            }
            atomic {
                STEP("see the call", if :: !shows_call(i) -> goto doubt :: else fi)
                STEP("see no time-out", if :: timed[i] -> goto doubt :: else fi)
            }
        }
        if :: pass == 1 -> first = sum :: else fi;
        STEP("compare the switches", if :: sum != first -> goto doubt :: else fi)
    }
    atomic {
        for (i : 0 .. THREADS - 1) {
            assert(phase[i] == BLOCKED && !timed[i])
        }
    }
doubt:
    skip
}
