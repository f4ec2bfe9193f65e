#!/bin/sh
# Runs every lesson: the right ones under --check, and the wrong ones for their reports.
set -eu

for source in "$TOP_SRCDIR"/examples/*.c; do
    mpicc "$source" -o "$(basename "$source" .c)"
done

# prints RANKS LINE PROGRAM...
prints() {
    ranks=$1 line=$2
    shift 2
    mpiexec -n "$ranks" --check "$@" >out 2>err || { cat err; exit 1; }
    grep -q "^$line" out || { echo "$* did not print: $line"; cat out; exit 1; }
    [ ! -s err ] || { cat err; exit 1; }
}

# deadlocks_at CALL ARGUMENT...
deadlocks_at() {
    call=$1
    shift
    status=0
    mpiexec -n 2 "$@" 2>err || status=$?
    if [ "$status" != 120 ] || ! grep -q "swap.c:[0-9]* *$call" err; then
        echo "$* ended with status $status"
        cat err
        exit 1
    fi
}

prints 4 'Hello from rank 3 of 4' ./hello
prints 4 'The token came back as 6' ./ring
deadlocks_at MPI_Recv ./swap receive-first
deadlocks_at MPI_Send --check ./swap send-first
mpiexec -n 2 ./swap send-first | grep -q 'Rank 0 got 101'
prints 2 'Rank 0 got 101' ./swap nonblocking
prints 2 'Rank 1 got 100' ./swap sendrecv
prints 3 'Pi is about 3.14159265' ./pi 100000
prints 7 'The tree reached 7 ranks' ./broadcast
# 1000 times the binomial coefficient C(80, 40), over 2 to the 80th.
prints 1 'The hottest cell is now at 88.928 degrees' ./heat
prints 4 'The hottest cell is now at 88.928 degrees' ./heat
prints 4 'Rank 2 has column 2 12 22' ./columns
prints 4 'There are 41538 primes below 500000' ./workers
prints 6 'The ranks of row 1 add up to 12' ./rows
prints 4 'Rank 1 holds 3, after 1 duplicate' ./library
prints 5 'Rank 1 heard 6 and is now rank 3' ./merge
prints 4 'The counter is at 100' ./counter
prints 4 'The list has 12 nodes, which add up to 18' ./list
