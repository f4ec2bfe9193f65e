#!/bin/bash
# --network delays messages and collectives, and changes nothing else.
source "$TOP_SRCDIR/tests/check.sh"

mpicc -I"$TOP_SRCDIR" "$SRCDIR/delays.c" -o delays
mpiexec -n 4 --network 20ms,10MB/s ./delays
mpiexec -n 2 --network '0.02 s, 80Mbit/s' ./delays
mpiexec -n 2 ./delays 2>/dev/null && fail "it passes without a network"

passes() {
    mpicc -I"$TOP_SRCDIR" "$TOP_SRCDIR/tests/$1.c" -o program
    mpiexec -n 3 --network 1us,10GB/s --trace run.json -x CHALK_TRACE_MEMORY=1M ./program "${@:2}"
}
passes p2p/traffic
passes coll/movement 300 65536
passes coll/reductions 300 65536

# A message on its way is no deadlock, but a deadlock is still found.
mpicc "$SRCDIR/scenes.c" -o scenes
mpiexec -n 2 --network 1s,1GB/s ./scenes halo 1
check_contains "$(mpiexec -n 2 --network 1ms,1GB/s ./scenes deadlock 2>&1)" deadlock

refuses() {
    check_contains "$(mpiexec --network "$1" true 2>&1)" "$2"
}
refuses 50,1GB/s 'a latency in ns, us, ms or s'
refuses -5us,1GB/s 'a latency in'
refuses nanus,1GB/s 'a latency in'
refuses 1e9s,1GB/s 'over a minute'
refuses 50us 'no comma'
refuses 50us,1GB 'a bandwidth in a unit'
refuses 50us,0GB/s 'not from 1 B/s'
