#!/bin/bash
# The class Struct.
source "$TOP_SRCDIR/tests/check.sh"
mpijavac -J-XX:TieredStopAtLevel=1 -d . "$SRCDIR"/{Records,Check}.java
mpiexec -n 1 java Records
