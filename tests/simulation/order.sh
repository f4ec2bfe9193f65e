#!/bin/bash
# Every open choice goes to the earliest in simulated time, with and without a network.
source "$TOP_SRCDIR/tests/check.sh"

mpicc -I"$TOP_SRCDIR" "$SRCDIR/races.c" -o races
for option in --simulate --network=20us,1GB/s; do
    for scene in in_time\ {0..5} afterwards\ {0,1,2,4,5} too_early time_out search counter lock \
        token\ {0..4} shared_pointer; do
        # shellcheck disable=SC2086
        mpiexec -n 4 $option ./races $scene 2>errors || fail "$option $scene: $(cat errors)"
        check_lacks "$(sed '/opens a file/d' errors)" --simulate
    done
done
mpiexec -n 4 ./races in_time 2>/dev/null && fail "it passes in real time"

# The largest job: a tree of 10 rounds.
mpicc -O "$TOP_SRCDIR/bench/formulas.c" -o formulas
check_contains "$(mpiexec -n 1024 --network 50s,100B/s ./formulas net-tree sleep)" $'seen\t20500.0'
