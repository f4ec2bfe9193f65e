#!/bin/bash
# Exercise 4: under CHALK_COUNT_WILDCARDS=1, each rank says how many wildcard receives it matched.
source "$TOP_SRCDIR/tests/check.sh"

mpicc "$TOP_SRCDIR/tests/checking/seeded.c" -o farm
mpiexec -n 3 ./farm recv >/dev/null 2>said
check_equal "$(cat said)" ""
for way in recv test; do
    CHALK_COUNT_WILDCARDS=1 mpiexec -n 3 ./farm $way >/dev/null 2>said
    check_equal "$(sort said)" "rank 0: 10 wildcard receives
rank 1: 0 wildcard receives
rank 2: 0 wildcard receives"
done
