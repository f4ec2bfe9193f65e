#!/bin/bash
# What a simulation leaves out gets one note, and the job still ends.
source "$TOP_SRCDIR/tests/check.sh"

mpicc -I"$TOP_SRCDIR" -pthread "$SRCDIR/subjects.c" -o subjects
mpicc -shared -fPIC "$SRCDIR/pause.c" -o pause.so
mpicc -I"$TOP_SRCDIR" -pthread "$SRCDIR/subjects.c" -Wl,--no-as-needed "$PWD/pause.so" -o hosted

remarks() {
    mpiexec --simulate --timeout 60 "${@:2}" 2>errors || fail "$(cat errors)"
    check_equal "$(grep -c "^Chalk MPI: --simulate: rank .*$1" errors)" 1
}
remarks 'waits outside MPI' -n 2 ./subjects fifo
remarks 'shared window' -n $(($(nproc) + 3)) ./subjects flag
remarks 'several threads' -n 3 ./subjects threads
on_one_core remarks 'several threads' -n 12 ./subjects listener
on_one_core remarks 'several threads' -n 12 ./subjects listener polls
remarks 'a thread that sleeps' -n 3 ./subjects threads
remarks 'other programs' -n 2 ./subjects child
remarks 'time of its spawn' -n 2 ./subjects spawn
remarks 'taken for a wait' -n 2 ./subjects impatient
remarks 'lost LD_PRELOAD' -n 2 env -u LD_PRELOAD ./subjects given 1
on_one_core remarks 'the host paused' -n 2 ./hosted paused
remarks 'under --check' -n 2 --check ./subjects given 1
remarks 'under --seed' -n 2 --seed 1 ./subjects given 1
check_equal "$(mpiexec --simulate -n 8 ./subjects serial 2>&1)" ''
check_equal "$(mpiexec --scaling 1,2,3 ./subjects threads 2>&1 | grep -c 'several threads')" 1
