#!/bin/bash
# A duplicated attribute is read as its original was, in both languages.
source "$TOP_SRCDIR/tests/check.sh"

mpicc -I"$TOP_SRCDIR" -c "$SRCDIR/attributes_c.c"
mpifort "$SRCDIR/attributes_f.f90" attributes_c.o -o attributes
mpiexec -n 1 ./attributes
