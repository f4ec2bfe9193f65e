#!/bin/bash
# The compiler wrappers pass arguments on untouched, and answer what build systems ask.
source "$TOP_SRCDIR/tests/check.sh"

# A folder whose name has spaces is shown in quotes.
unquoted() {
    mpicc "$1" | xargs
}

for dashes in - --; do
    check_contains "$(mpicc ${dashes}show)" "-lmpi_abi"
    check_equal "$(mpicc ${dashes}showme)" "$(mpicc ${dashes}link-info)"
    check_equal "$(unquoted ${dashes}showme:compile)" "-I$(unquoted -showme:incdirs)"
    check_contains "$(unquoted ${dashes}showme:link)" "-L$(unquoted -showme:libdirs)"
    check_contains "$(mpicxx ${dashes}showme:version)" "Chalk MPI"
    check_lacks "$(mpicc ${dashes}compile-info)" "-lmpi_abi"
    check_equal "$(mpicc ${dashes}show-compile-info)" "$(mpicc -showme:compile)"
    check_equal "$(mpicc ${dashes}show-link-info)" "$(mpicc -showme:link)"
done
check_equal "$(mpic++ -show)" "$(mpicxx -show)"
check_equal "$(mpiCC -show)" "$(mpicxx -show)"
check_contains "$(mpicc -showme:nonsense 2>&1 || echo "status $?")" "status 2"
check_equal "$(CHALK_CC='echo other' mpicc --version)" "other --version"
mpicc -v 2>/dev/null

check_contains "$(mpicc -show a.c)" " -g "
check_lacks "$(mpicc -show -g0 a.c)" " -g "
check_lacks "$(mpicc -show -c a.c)" "-lmpi_abi"
check_contains "$(mpicc -show a.c)" "-fno-optimize-sibling-calls"
check_lacks "$(mpicc -show --no-exact-lines a.c)" "-fno-optimize-sibling-calls"

cat >"odd name.c" <<'END'
#include <mpi.h>
#include <stdio.h>
int main(void)
{
    MPI_Init(NULL, NULL);
    puts(TEXT);
    return MPI_Finalize();
}
END
# shellcheck disable=SC2016 # must reach the compiler unexpanded
text='it'\''s  $HOME * `x`'
mpicc "-DTEXT=\"$text\"" "odd name.c" -o direct -lmpi
check_equal "$(env -u LD_LIBRARY_PATH ./direct)" "$text"
eval "$(mpicc -show "-DTEXT=\"$text\"" "odd name.c" -o shown)"
check_equal "$(./shown)" "$text"
mpicc -DTEXT='"piped"' -xc - -o piped <"odd name.c"
check_equal "$(./piped)" piped
if mpicc "odd name.c" 2>/dev/null; then fail "a failed compilation exited with 0"; fi
