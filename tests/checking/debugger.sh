#!/bin/bash
# --gdb stops the chosen rank in the debugger at a deadlock.
source "$TOP_SRCDIR/tests/check.sh"
need gdb

mpicc -O2 -w -pthread "$SRCDIR/subject.c" -o subject
for rank in 0 1; do
    printf '%s\n' 'set debuginfod enabled off' run backtrace quit |
        mpiexec --gdb $rank -n 2 ./subject hang >output 2>errors || true
    if grep -q ptrace errors; then
        skip "this machine does not let gdb trace a process"
    fi
    check_contains "$(<errors)" "deadlock: rank 1 waits for rank 0"
    check_contains "$(<output)" "in main"
    if [ $rank = 1 ]; then
        check_contains "$(<output)" "in wait_for_rank_0"
    else
        check_lacks "$(<output)" "in wait_for_rank_0"
    fi
done
