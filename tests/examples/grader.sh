#!/bin/bash
# The autograder of docs/instructors.md.
source "$TOP_SRCDIR/tests/check.sh"

grade() {
    "$TOP_SRCDIR/examples/grade.py" "$1" || echo Failed
}

for name in broadcast pi swap hello; do
    mpicc --no-buffer-warnings "$TOP_SRCDIR/examples/$name.c" -o $name
done
sed s/MPI_Bcast\(/PMPI_Bcast_c\(/ "$TOP_SRCDIR/examples/pi.c" >sly.c
mpicc sly.c -o sly

check_equal "$(grade ./broadcast)" Passed
check_equal "$(grade ./pi)" $'On 2 ranks, it calls MPI_Bcast\nOn 7 ranks, it calls MPI_Bcast\nFailed'
check_contains "$(grade ./sly)" 'it calls MPI_Bcast'
check_contains "$(grade ./swap)" 'On 2 ranks, ranks 0 and 1 wait for each other'
check_contains "$(grade ./hello)" 'its output is wrong'
check_contains "$(grade ./missing)" './missing'
