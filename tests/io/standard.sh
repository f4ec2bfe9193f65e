#!/bin/bash
# Sequential files that are the job's own input and output, and FIFOs with a shell at the other end.
source "$TOP_SRCDIR/tests/check.sh"

mpicc -I"$TOP_SRCDIR" "$SRCDIR/cat.c" -o cat
copy() {
    mpiexec -n "$RANKS" ./cat "$@"
}
seq 5000 >numbers
mkfifo in out

copy /dev/stdin /dev/stdout <numbers >copied
cmp copied numbers
seq 5000 | copy /dev/stdin /dev/stdout | cmp - numbers
seq 5000 | copy /dev/fd/0 /dev/stderr 2>&1 >/dev/null | cmp - numbers
copy numbers /dev/null
check_equal "$(copy /dev/null /dev/stdout)" ""
check_equal "$(copy /dev/stdin /dev/stdout </dev/null)" ""

# A writer that is gone before every rank has opened the FIFO, and one that comes late.
for pause in 0 0 0 0.2; do
    for text in "" short; do
        (sleep $pause && printf %s "$text" >in) &
        check_equal "$(copy in /dev/stdout)" "$text"
        wait $!
    done
done
printf short >in &
check_equal "$(copy /dev/stdin /dev/stdout <in)" short
(sleep 0.2 && cmp out numbers) &
copy numbers out
wait $!

# Without mpiexec, the output goes on where the shell's left off.
{ echo before && ./cat numbers /dev/stdout && echo after; } >joined
{ echo before && seq 5000 && echo after; } | cmp - joined
