#!/bin/bash
# --gdb and --attach: the debugger takes over at a deadlock, an error or a crash.
source "$TOP_SRCDIR/tests/check.sh"
need gdb

mpicc -O2 -w -pthread "$SRCDIR/subject.c" -o subject
for rank in 0 1; do
    printf '%s\n' 'set debuginfod enabled off' run backtrace quit |
        mpiexec --gdb $rank -n 2 ./subject hang >output 2>errors || true
    if grep -q ptrace errors; then
        skip "this machine does not let gdb trace a process"
    fi
    check_contains "$(<errors)" "deadlock: rank 1 waits for rank 0"
    check_contains "$(<output)" "in main"
    if [ $rank = 1 ]; then
        check_contains "$(<output)" "in wait_for_rank_0"
    else
        check_lacks "$(<output)" "in wait_for_rank_0"
    fi
done

mpicc -O0 -w "$SRCDIR/debuggee.c" -o debuggee

# Takes gdb's commands with semicolons between, then mpiexec's arguments.
debug() {
    status=0
    tr ';' '\n' <<<"set debuginfod enabled off;$1" | mpiexec "${@:2}" >output 2>&1 || status=$?
    output=$(<output)
    check_lacks "$output" Traceback
}

# Each stop is in the program's own frame, where its variables are.
for way in hang error crash abort; do
    debug 'run;print secret' --gdb 1 -n 2 ./debuggee $way
    check_contains "$output" " = 4242"
done
debug 'run;print *count + 76' --gdb 1 -n 2 ./debuggee callback
check_contains "$output" " = 77"

# The rank in gdb gets all that the others do, such as the auditor.
debug run --gdb 0 -n 2 env
check_equal "$(grep -c '^LD_AUDIT=' output)" "$(mpiexec -n 2 env | grep -c '^LD_AUDIT=')"

debug 'run;print secret;rank 2;print rank + 75' --gdb all -n 3 ./debuggee hang
check_contains "$output" "deadlock: rank 1 waits for rank 0"
check_contains "$output" " = 4242"
check_contains "$output" " = 77"
check_contains "$output" "gdb has ended, and so does the job"

# A step over a receive lets the sender run, and one rank's exit does not get in the others' way.
receive=$(grep -n 'first receive' "$SRCDIR/debuggee.c" | cut -d: -f1)
last=$(grep -n 'return 0' "$SRCDIR/debuggee.c" | cut -d: -f1)
debug "break $receive;continue;next;print token;break $last;c;p rank + 70;c;p rank + 70;c" \
    --gdb 0-1 -n 3 ./debuggee well
for value in 4242 70 71; do
    check_contains "$output" " = $value"
done
check_equal $status 0

# As an editor does it, through gdb's machine interface. Without a debugger, a deadlock ends the job.
mkfifo errors.pipe
mpiexec --attach 1 -n 2 ./debuggee hang 2>errors.pipe &
job=$!
exec {errors}<errors.pipe
read -r -u "$errors" line
check_contains "$line" "rank 1 waits for a debugger to attach to process"
coproc gdb { gdb --quiet --interpreter=mi ./debuggee; }
ask() {
    echo "$1" >&"${gdb[1]}"
    while read -r -u "${gdb[0]}" answer && [[ $answer != "$2"* ]]; do
        check_lacks "$answer" "^error"
    done
}
ask "-target-attach ${line##* }" '*stopped'
ask "-break-insert misbehave" '^done'
ask -exec-continue '*stopped'
check_contains "$answer" 'name="secret",value="4242"'
ask -exec-continue '*stopped'
check_contains "$answer" SIGINT
ask -target-detach '^done'
echo -gdb-exit >&"${gdb[1]}"
wait $job || status=$?
check_equal $status 120
