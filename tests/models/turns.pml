/* The turns of instruments/schedule/turns.c: a rank chooses only when no message is on its way, and
 * no rank sleeps for ever on a choice. Each runs any program of sends, receives and choices. */
#define RANKS 2
#define COUNT_SLEEPS
#include "steps.inc"
#include "bells.inc"

#define ACTIONS 4

byte mail[RANKS], actions;
bool has_choice[RANKS];
byte turn[RANKS];
byte turns;

/* The lots depend on the count of turns. `winner` is RANKS if there is none. */
inline survey(total) {
    total = 0;
    winner = RANKS;
    draw = turns % RANKS;
    for (i : 0 .. RANKS - 1) {
        chooses = has_choice[i];
        seen = doorbell[i];
        if
        :: state(seen) != ASLEEP -> winner = RANKS; break
        :: else ->
            total = total + seen;
            if
            :: chooses && (winner == RANKS || i == draw) -> winner = i; winners_sleep = seen
            :: else
            fi
        fi
    }
}

inline give_turn_if_quiescent() {
    survey(first);
    second = first;
    if :: winner < RANKS -> STEP("look a second time", survey(second)) :: else fi;
    if
    :: winner < RANKS && second == first ->
        turn[winner] = winners_sleep;
        STEP("wake the winner", wake(winner))
    :: else
    fi;
    d_step { first = 0; second = 0; winner = 0; winners_sleep = 0; seen = 0; draw = 0; chooses = 0 }
}

inline sleep(with_choice) {
    grow_drowsy(_pid);
    if
    :: mail[_pid] > 0 -> wake(_pid)
    :: else ->
        STEP("say that there is a choice", has_choice[_pid] = with_choice);
        atomic { fall_asleep(_pid); seen = doorbell[_pid] }
        if
        :: state(seen) == ASLEEP ->
            last_sleep = seen;
            STEP("survey after falling asleep", give_turn_if_quiescent())
        :: else
        fi
    fi
}

active [RANKS] proctype rank() {
    byte i, seen, first, second, winner, winners_sleep, draw, last_sleep;
    bool chooses;
    do
    :: atomic { actions < ACTIONS -> actions++; mail[1 - _pid]++ } wake(1 - _pid)
    :: true ->
        do
        :: atomic { mail[_pid] > 0 -> mail[_pid]-- } break
        :: else ->
            sleep(false);
end:        state(doorbell[_pid]) == AWAKE
        od
    :: atomic { actions < ACTIONS -> actions++ }
        do
        :: atomic { mail[_pid] > 0 -> mail[_pid]-- }
        :: atomic {
                last_sleep && turn[_pid] &&
                (turn[_pid] == last_sleep || removed("a turn names its sleep")) ->
                assert(mail[0] + mail[1] == 0)
            }
            last_sleep = 0;
            turns++;
            break
        :: else ->
            sleep(true);
            state(doorbell[_pid]) == AWAKE
        od
    od
}
