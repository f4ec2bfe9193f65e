#!/bin/bash
# A wait that only another thread could end gets one warning, and the job goes on.
source "$TOP_SRCDIR/tests/check.sh"

mpicc -pthread "$SRCDIR/subject.c" -o subject
for launcher in "mpiexec -n 1" ""; do
    : >errors
    # shellcheck disable=SC2094
    until grep -q "goes on" errors; do sleep 0.2; done | $launcher ./subject thread 2>errors
    check_equal "$(grep -c "possible deadlock" errors)" 1
    check_contains "$(cat errors)" "Another thread of rank 0 may yet call MPI"
done
