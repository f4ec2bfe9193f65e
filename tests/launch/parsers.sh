#!/bin/bash
# Fuzzes the command line and the host file with libFuzzer, for $RUNS inputs from a fixed seed.
source "$TOP_SRCDIR/tests/check.sh"
need clang
[ -e "$(clang --print-runtime-dir)" ] || need libclang-rt-dev

flags=(-g -O1 -D_GNU_SOURCE "-I$TOP_SRCDIR" "-I$TOP_BUILDDIR/generated"
    "-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all)
clang "${flags[@]}" -Dhosts_read_file=read_fuzzed_hosts -c "$TOP_SRCDIR/tools/mpiexec/launch/options.c"
clang "${flags[@]}" options.o "$SRCDIR/fuzz.c" "$TOP_SRCDIR/src/base/support.c" \
    "$TOP_SRCDIR"/tools/mpiexec/{launch/hosts,launch/words,schedule/{counts,network}_option}.c -o fuzz

mkdir corpus
printf -- '-f hosts a\n# two\r\nlocalhost slots=2 cpu = 1\nme@[::1]:3\n127.0.0.1:2\n' >corpus/file
echo '-n 2 -x A=b -env C d -H localhost:2,::1 a b : --np=3 --map-by ppr:2:pe=1 -- c' >corpus/line
echo '--scaling 1,2,4 --plot a.svg a {n}' >corpus/scaling
echo '--network 5us,1GB/s --timeout 1.5 --seed 3 --gdb 0 --mca a b --output tag a' >corpus/values
mpiexec --help | grep -oP '^  \K-\S+' | sed 's/.*/"&"/' >words
./fuzz -seed=1 -runs="$RUNS" -max_len=5000 -dict=words -print_funcs=0 corpus
