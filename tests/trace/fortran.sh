#!/bin/bash
# A Fortran program's trace has its own lines and calls, and none of the bindings'.
source "$TOP_SRCDIR/tests/check.sh"

mpifort "$SRCDIR/sections.f90" -o sections
mpiexec -n 2 --profile --trace run.json ./sections 2>profile
grep -q 'MPI_Isend  *6  *4.8 kB' profile
grep -q '"MPI_Isend".*"place":"sections.f90:1[56]".*array section' run.json
check_lacks "$(cat profile run.json)" MPI_Type_
