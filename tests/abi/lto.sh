#!/bin/bash
# Link-time optimisation leaves the MPI_ names weak, so that a profiling tool can replace them.
source "$TOP_SRCDIR/tests/check.sh"
need gcc nm make

[ -f "$TOP_SRCDIR/config.status" ] && skip "the source tree is a build tree"
unset MAKEFLAGS
libraries=(libmpi_abi)
[ -x "$TOP_BUILDDIR/bin/mpifort" ] && libraries+=(libmpifort_abi)
"$TOP_SRCDIR/configure" --quiet --disable-java --disable-dependency-tracking CC=gcc CFLAGS='-O0 -flto'
# shellcheck disable=SC2016 # for make to expand
make -s -f Makefile -f - sources <<<'sources: $(BUILT_SOURCES)'
make -s -j"$(nproc)" "${libraries[@]/%/.la}"

for library in "${libraries[@]}"; do
    nm -D --defined-only ".libs/$library.so" >names
    check_contains "$(grep -i ' mpi_send$' names)" " W MPI_S"
    check_equal "$(grep -ci ' T mpi_' names || true)" 0
done
[ -x "$TOP_BUILDDIR/bin/mpifort" ] || skip "Fortran is not built, so only the C library was tested"
