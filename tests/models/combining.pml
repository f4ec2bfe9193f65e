/* src/coll/combining.c: each round's result has every rank's part once, combined in rank order, and
 * each cell is given back or retired once. Two or three ranks reduce a batch of two pieces and then
 * one that reuses the ring; four reduce one piece. mailboxes.pml has the steps of making room. */
#include "steps.inc"

#define RANKS 4
#define RING 2
#define ROUNDS (size < 4 -> 3 : 1)
#define CELLS (3 * RANKS + 1)

#define own_cell ((round - 1) * RANKS + _pid + 1)
#define round_of(cell) (((cell) - 1) / RANKS + 1)
#define ours (_pid & -width)
#define theirs (ours ^ width)
#define place (((ours | width) - 1) * RING + round % RING)
#define node nodes[place]
#define ALL_PARTS ((1 << size) - 1)
#define filler_keeps_cell (size == 2)
#define has_ended(rank, round) ((rank) >= size || rounds_ended[rank] >= (round))
#define all_have_ended(r) (has_ended(0, r) && has_ended(1, r) && has_ended(2, r) && has_ended(3, r))

byte size;
bool all_collect; /* or only rank 0 does, and the others run ahead */
byte nodes[(RANKS - 1) * RING], stamp[RING], result[RING], rounds_ended[RANKS];
byte parts[CELLS]; /* a bit for each rank in the partial result; 0 once it is given back */
bit retired[CELLS];
byte finished;

inline retire(cell) {
    assert(!retired[cell]);
    retired[cell] = true
}

inline fill_cell() {
    if :: !held -> held = own_cell; parts[held] = 1 << _pid :: else fi
}

inline leave_partial_result() {
    /* Without the update's fence, the cell may be seen before its contents. */
    atomic { STEP("fill before arriving", fill_cell()) }
    atomic {
        if
        :: !node || removed("compare when arriving") ->
            node = (held -> held : own_cell);
            came_first = true;
            if :: filler_keeps_cell -> retire(node) :: else fi
        :: else
        fi
    }
    if :: came_first && !held -> fill_cell() :: else fi
}

/* Nobody else may touch the two cells now, and so this is one step. */
inline combine() {
    atomic {
        found = node;
        if
        :: removed("clear before ending the round") && !buffered -> buffered = place + 1
        :: else -> STEP("clear the node", node = 0)
        fi;
        mine = (held -> parts[held] : 1 << _pid);
        assert(round_of(found) == round && parts[found] && !(parts[found] & mine));
        assert((ours < theirs) == (mine < parts[found]));
        parts[found] = parts[found] | mine;
        assert(!retired[held]);
        STEP("give the emptied cell back", parts[held] = 0);
        held = found;
        found = 0;
        mine = 0
    }
}

inline combine_upward() {
    width = 1;
    do
    :: width >= size || came_first -> break
    :: width < size && !came_first ->
        if
        :: theirs >= size && !removed("pass where nobody comes")
        :: else ->
            if :: !node -> leave_partial_result() :: else fi;
            if :: came_first :: else -> combine() fi
        fi;
        width = width * 2
    od
}

inline publish() {
    assert(parts[held] == ALL_PARTS);
    result[round % RING] = held;
    if :: !filler_keeps_cell -> retire(held) :: else fi
}

inline collect() {
    stamp[round % RING] == round;
    assert(round_of(result[round % RING]) == round && parts[result[round % RING]] == ALL_PARTS)
}

active [RANKS] proctype member() {
    byte first = 1, pieces, turn, round, width, held, found, mine, buffered;
    bool came_first;
end: _pid < size;
    do
    :: first > ROUNDS -> break
    :: else ->
        atomic { pieces = (first < ROUNDS -> 2 : 1); round = first + pieces - 1 }
        all_have_ended(round - RING) || removed("make room");
        for (turn : 0 .. pieces - 1) {
            round = first + (turn ^ _pid) % pieces;
            combine_upward();
            if
            :: came_first
            :: else -> RELEASE("release the stamp", publish(), stamp[round % RING] = round)
            fi;
            atomic { came_first = false; held = 0; width = 0 }
        }
        if
        :: all_collect || _pid == 0 -> for (round : first .. first + pieces - 1) { collect() }
        :: else
        fi;
        atomic { first = first + pieces; rounds_ended[_pid] = first - 1 }
        if :: buffered -> nodes[buffered - 1] = 0; buffered = 0 :: else fi
    od;
    finished++
}

active proctype job() {
    byte cell;
    atomic {
        if :: all_collect = true :: all_collect = false fi;
        if :: size = 2 :: size = 3 :: size = 4 fi
    }
    finished == size;
    atomic {
        for (cell : 1 .. CELLS - 1) {
            assert(retired[cell] == (parts[cell] != 0))
        }
        cell = 0
    }
}
