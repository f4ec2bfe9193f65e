/* src/coll/area.c: no wake-up is lost through the `sleepers` bits, although a stamp may wait in its
 * processor's buffer and a member wakes others only when it pauses or ends its operation. A
 * member's bits serve both its stamps and its rounds_ended; the area's serve both RESULTS and
 * `arrivals`. */
#define RANKS 3
#include "steps.inc"
#include "bells.inc"

#define ROUNDS 2 /* of a broadcast or a chain, through rings of one mailbox */
#define RESULTS RANKS
#define bit_of(rank) (1 << (rank) % 2) /* so two ranks share one */
#define first_other (_pid == 0 -> 1 : 0)
#define second_other (_pid == 2 -> 1 : 2)

/* The words that a rank can wait for. */
#define stamp_of(writer) (writer)
#define rounds_ended(rank) (RESULTS + 1 + (rank))
#define arrivals (2 * RANKS + 1)

byte word[arrivals + 1], sleepers[RANKS + 1], contributed;
byte buffered[RANKS + 1]; /* a stamp for each writer; 0 once it is seen */
mtype = { EXCHANGE, BROADCAST, CHAIN, COUNT_THEN_REDUCE };
mtype program;
bool crowded;

#define fence (!buffered[_pid] && !(has_new_results && buffered[RESULTS]))

inline ring(rank) {
    atomic { if :: bits & bit_of(rank) -> wake(rank) :: else fi }
}

inline wake_sleepers(writer) {
    if
    :: sleepers[writer] ->
        if
        :: removed("take the bits in one update") -> bits = sleepers[writer]; sleepers[writer] = 0
        :: atomic {
            !removed("take the bits in one update") -> bits = sleepers[writer]; sleepers[writer] = 0
           }
        fi;
        ring(0);
        ring(1);
        atomic { ring(2); bits = 0 }
    :: else
    fi
}

inline wake_readers() {
    wake_sleepers(_pid);
    if
    :: has_new_results ->
        STEP("wake the readers of results", wake_sleepers(RESULTS));
        has_new_results = false
    :: else
    fi
}

/* A compare-and-swap loop acts as one step. */
inline ask_to_be_woken(writer) {
    atomic { STEP("ask to be woken", sleepers[writer] = sleepers[writer] | bit_of(_pid)) }
}

inline sleep_until(writer, w, value) {
    do
    :: word[w] >= value -> break
    :: atomic { word[w] < value -> grow_drowsy(_pid) }
        if
        :: removed("ask before looking") -> reached = word[w] >= value; ask_to_be_woken(writer)
        :: atomic {
            !removed("ask before looking") ->
            if :: state(doorbell[_pid]) != AWAKE -> ask_to_be_woken(writer) :: else fi
           }
            reached = word[w] >= value
        fi;
        if
        :: atomic { reached -> reached = false; wake(_pid); break }
        :: atomic { !reached -> fall_asleep(_pid) } state(doorbell[_pid]) == AWAKE
        fi
    od
}

/* pause_for. Its fence stands also for that of growing drowsy, which comes after it. */
inline await(writer, w, value) {
    if
    :: word[w] >= value
    :: else ->
        if
        :: fence && removed("wake before pausing")
        :: (fence || removed("the fence before a pause")) && !removed("wake before pausing") ->
            wake_readers()
        fi;
        sleep_until(writer, w, value)
    fi
}

/* The early wake only saves time, and so is not a step. */
inline end_round() {
    atomic { fence || removed("the fence that ends a round") -> word[rounds_ended(_pid)]++ }
    if :: !crowded -> wake_readers() :: else fi
}

inline exchange() {
    buffered[_pid] = 1;
    await(first_other, stamp_of(first_other), 1);
    await(second_other, stamp_of(second_other), 1);
    end_round()
}

inline broadcast() {
    if
    :: _pid == 0 ->
        await(1, rounds_ended(1), round - 1);
        await(2, rounds_ended(2), round - 1);
        buffered[_pid] = round
    :: else -> await(0, stamp_of(0), round)
    fi
}

inline chain() {
    if :: _pid < RANKS - 1 && round > 1 -> await(_pid + 1, rounds_ended(_pid + 1), round - 1) :: else fi;
    if :: _pid > 0 -> await(_pid - 1, stamp_of(_pid - 1), round) :: else fi;
    atomic { if :: _pid < RANKS - 1 -> buffered[_pid] = round :: else fi }
}

/* all_have_arrived. The stamps come before the update, so nobody waits for them afterwards. */
inline count() {
    atomic { word[arrivals]++; is_last = word[arrivals] == RANKS }
    if
    :: is_last -> STEP("wake on the last arrival", wake_sleepers(RESULTS)); is_last = false
    :: else -> await(RESULTS, arrivals, RANKS)
    fi;
    end_round()
}

/* Of the combining tree, all that matters here is that the last to come publishes. */
inline reduce() {
    atomic {
        contributed++;
        if :: contributed == RANKS -> buffered[RESULTS] = 1; has_new_results = true :: else fi
    }
    if :: has_new_results :: else -> await(RESULTS, stamp_of(RESULTS), 1) fi;
    end_round()
}

active [RANKS] proctype member() {
    byte round, bits;
    bool reached, is_last, has_new_results;
    if
    :: program == EXCHANGE -> exchange()
    :: program == COUNT_THEN_REDUCE -> count(); reduce()
    :: program == BROADCAST || program == CHAIN ->
        for (round : 1 .. ROUNDS) {
            if :: program == BROADCAST -> broadcast() :: else -> chain() fi;
            end_round()
        }
    fi;
    STEP("wake at the end of the operation", wake_readers())
}

inline drain_buffer(writer) {
    d_step { buffered[writer] -> word[stamp_of(writer)] = buffered[writer]; buffered[writer] = 0 }
}

active proctype store_buffers() {
    atomic {
        if
        :: program = COUNT_THEN_REDUCE
        :: program = EXCHANGE
        :: program = BROADCAST
        :: program = CHAIN
        fi;
        /* A crowded job has fewer wakes. To keep the search small, only one program tries both. */
        if :: crowded = true :: program == CHAIN -> crowded = false fi
    }
end:
    do
    :: drain_buffer(0)
    :: drain_buffer(1)
    :: drain_buffer(2)
    :: drain_buffer(RESULTS)
    od
}
