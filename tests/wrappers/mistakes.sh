#!/bin/bash
# mpicc and mpicxx warn about the wrong buffers of mistakes.txt alone.
source "$TOP_SRCDIR/tests/check.sh"
compiler=$1 language=$2 suffix=$3 dialect=$4
need gcc "$compiler"

# The lines that the language compiles and that expect a warning, as "LINE: warning: TEXT".
expected() {
    sed -E 's|/\* (MPI_.*) \*/|EXPECT __LINE__ \1|; /#include/s/.*//' "$SRCDIR/mistakes.txt" |
        gcc -w -E -x "$1" - | sed -En 's/.*EXPECT ([0-9]+) /\1: warning: /p'
}

cp "$SRCDIR/mistakes.txt" "100% wrong.$suffix"
wrapper=mpi${language/%++/xx}
found=$(CHALK_CC=$compiler CHALK_CXX=$compiler "${wrapper/%mpic/mpicc}" -std="$dialect" \
    -Werror -fsyntax-only "100% wrong.$suffix" 2>&1)
while read -r warning; do
    check_contains "$found" "100% wrong.$suffix:$warning"
done < <(expected "$language")
[ "$(wc -l <<<"$found")" = "$(expected "$language" | wc -l)" ] || fail "$compiler: $found"
