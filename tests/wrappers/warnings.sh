#!/bin/bash
# mpicc and mpicxx warn about the wrong buffers of mistakes.txt alone, and change nothing.
source "$TOP_SRCDIR/tests/check.sh"

# The lines that the language compiles and that expect a warning, as "LINE: warning: TEXT".
expected() {
    sed -E 's|/\* (MPI_.*) \*/|EXPECT __LINE__ \1|; /#include/s/.*//' "$SRCDIR/mistakes.txt" |
        gcc -w -E -x "$1" - | sed -En 's/.*EXPECT ([0-9]+) /\1: warning: /p'
}

cp "$SRCDIR/mistakes.txt" '100% wrong.c'
cp "$SRCDIR/mistakes.txt" '100% wrong.cpp'
for choice in 'gcc c c c99' 'g++ c++ cpp c++98' 'clang c c c11' 'clang++ c++ cpp c++17'; do
    read -r compiler language suffix dialect <<<"$choice"
    command -v "$compiler" >/dev/null || continue
    wrapper=mpi${language/%++/xx}
    found=$(CHALK_CC=$compiler CHALK_CXX=$compiler "${wrapper/%mpic/mpicc}" -std="$dialect" \
        -Werror -fsyntax-only "100% wrong.$suffix" 2>&1)
    while read -r warning; do
        check_contains "$found" "100% wrong.$suffix:$warning"
    done < <(expected "$language")
    [ "$(wc -l <<<"$found")" = "$(expected "$language" | wc -l)" ] || fail "$compiler: $found"
done

cat >choice.c <<'END'
#include <mpi.h>
int share(ITEM *item)
{
    return MPI_Bcast(item, 1, MPI_INT, 0, MPI_COMM_WORLD);
}
END
check_equal "$(mpicc -c -D ITEM=int choice.c 2>&1)" ""
check_equal "$(mpicc -c -DITEM=float -w choice.c 2>&1)" ""
check_equal "$(mpicc -c -DITEM=float --no-buffer-warnings choice.c -o quiet.o 2>&1)" ""
check_contains "$(mpicc -c -DITEM=float -MD choice.c -o loud.o 2>&1)" "choice.c:4: warning"
cmp quiet.o loud.o
check_lacks "$(cat loud.d)" buffer_calls
check_equal "$(echo ./*.[ds])" ./loud.d

cat >profiler.c <<'END'
#include <mpi.h>
int MPI_Send(const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm)
{
    return PMPI_Send(buf, count, type, dest, tag, comm);
}
int pair(void)
{
    return MPI_Send((int[]){1, 2}, 2, MPI_INT, 1, 0, MPI_COMM_WORLD);
}
END
check_equal "$(mpicc -Wall -Werror -c profiler.c 2>&1)" ""
