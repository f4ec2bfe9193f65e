#!/bin/bash
# Both dialects, with no class path from the user; and reports that name a Java line.
source "$TOP_SRCDIR/tests/check.sh"
mpijavac -J-XX:TieredStopAtLevel=1 -d . "$SRCDIR"/{Main,Check,OldDialect,NewDialect}.java

mpiexec -n 3 java -Xcheck:jni Main dialects >output
sort output | diff - <(printf 'finished %s\n' child dialects dialects dialects)
check_equal "$(mpiexec -n 1 java Main late)" "finished late"

place_of() {
    echo "Main.java:$(grep -nF "/* $1 */" "$SRCDIR/Main.java" | cut -d: -f1)"
}

# The user's own class path must not hide the library.
mkdir classes
mv ./*.class classes
report=$(mpiexec -n 2 java -cp classes Main stuck 2>&1 || echo "status $?")
check_contains "$report" "deadlock: ranks 0 and 1 wait for each other"
check_contains "$report" "$(place_of deadlock)"
check_contains "$report" "status 120"

report=$(mpiexec -n 2 java -cp classes Main thrown 2>&1 || echo "status $?")
check_contains "$report" "dest is 7"
check_contains "$report" "$(place_of 'bad rank')"
check_contains "$report" "status 1"
