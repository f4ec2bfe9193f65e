#!/bin/bash
# --network's cost model, for each kind of traffic and each protocol.
source "$TOP_SRCDIR/tests/check.sh"

mpicc -I"$TOP_SRCDIR" "$SRCDIR/costs.c" -o costs
for size in tiny small large; do
    for scene in one_to_all all_to_one ring late_receiver polled strided blocking nonblocking \
        persistent alltoall fence passive post_and_start; do
        mpiexec -n 4 --network 10s,100kB/s ./costs $scene $size || fail "$scene $size"
    done
    for scene in within_node shared_link; do
        mpiexec -n 4 --network 10s,100kB/s --ranks-per-node 2 ./costs $scene $size ||
            fail "$scene $size"
    done
done
mpiexec -n 7 --network '10 s, 800kbit/s' ./costs ring small
mpiexec -n 4 --simulate ./costs ring small 2>/dev/null && fail "it passes without a network"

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
check_contains "$(mpiexec --ranks-per-node 0 true 2>&1)" 'is not a number from 1'
