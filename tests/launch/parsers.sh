#!/bin/bash
# Fuzzes the command line and the files that it names with libFuzzer, for $RUNS inputs from a fixed seed.
source "$TOP_SRCDIR/tests/check.sh"
need clang
[ -e "$(clang --print-runtime-dir)" ] || need libclang-rt-dev

flags=(-g -O1 -D_GNU_SOURCE "-I$TOP_SRCDIR" "-I$TOP_BUILDDIR/generated"
    "-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all)
clang "${flags[@]}" -Wl,--wrap=fopen "$SRCDIR/fuzz.c" "$TOP_SRCDIR/src/base/support.c" \
    "$TOP_SRCDIR/instruments/report/ignorable.c" \
    "$TOP_SRCDIR"/tools/mpiexec/{options,schedule}/*.c -o fuzz

mkdir corpus
printf -- '-f hosts a\n# two\r\nlocalhost slots=2 cpu = 1\nme@[::1]:3\n127.0.0.1:2\n' >corpus/file
echo '-n 2 -x A=b -env C d -H localhost:2,::1 a b : --np=3 --map-by ppr:2:pe=1 -- c' >corpus/line
printf -- '-n 2 --app f\n-x A=b\n# c\n-n 1 a "b c" \\\n d : e\n' >corpus/config
echo '--output tag,file=a:nocopy --stdin all -prepend-pattern %r a' >corpus/streams
echo '--scaling 1,2,4 --plot a.svg a {n}' >corpus/scaling
echo '--network 5us,1GB/s --timeout 1.5 --seed 3 --gdb 0 --mca a b --output tag a' >corpus/values
mpiexec --help | grep -oP '^  \K-\S+' | sed 's/.*/"&"/' >words
./fuzz -seed=1 -runs="$RUNS" -max_len=5000 -dict=words -print_funcs=0 corpus
