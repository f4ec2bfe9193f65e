#!/bin/bash
# MPI_IN_PLACE and its kin in shared objects, however those are linked and loaded.
source "$TOP_SRCDIR/tests/check.sh"

linker=$1
compiler=$(mpifort -showme:command)
need "ld.$linker"
$compiler -fuse-ld="$linker" -Wl,--version &>/dev/null || skip "$compiler cannot use ld.$linker"

echo '{ global: use_marks; local: *; };' >private.map
mpicc -I"$TOP_SRCDIR" -D_GNU_SOURCE "$SRCDIR/plugin_host.c" -o host -ldl
echo 'int check_marks(void); int use_marks(void) { return check_marks(); }' >entry.c
mpicc -fPIC -c entry.c
eval "compile_flags=($(mpifort -showme:compile)) link_flags=($(mpifort -showme:link))"

plugins=()
for binding in HEADER MODULE F08; do
    for compiling in '' -fvisibility=hidden -fno-underscoring '-O2 -flto'; do
        [[ $binding == F08 && $compiling == *underscoring ]] && continue
        [[ $linker != bfd && $compiling == *lto ]] && continue
        # shellcheck disable=SC2086,SC2154 # several words; set by eval
        $compiler "${compile_flags[@]}" -D$binding -fPIC $compiling -c "$SRCDIR/plugin.F90"
        for linking in '' -Wl,-Bsymbolic -Wl,--version-script=private.map; do
            plugins+=("./$binding${compiling// /}-$linker${linking%%=*}.so")
            # shellcheck disable=SC2086,SC2154
            $compiler -shared -fPIC -fuse-ld=$linker $compiling $linking plugin.o entry.o \
                "${link_flags[@]}" -o "${plugins[-1]}"
        done
    done
done
mpiexec -n 2 ./host "${plugins[@]}"

# A Makefile may name just the two shared libraries, which is enough for GNU ld.
[ "$linker" = bfd ] || exit 0
for name in one two; do
    $compiler "${compile_flags[@]}" -DHEADER -shared -fPIC "$SRCDIR/plugin.F90" entry.o \
        -Wl,--version-script=private.map "${link_flags[@]/-lmpifort_marks/-lm}" -o $name.so
done
mpiexec -n 2 ./host ./one.so ./two.so
