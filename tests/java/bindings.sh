#!/bin/bash
# Both dialects, with no class path from the user; and a report that names a Java line.
set -eux
mpijavac -J-XX:TieredStopAtLevel=1 -d . "$SRCDIR"/*.java

mpiexec -n 3 java -Xcheck:jni Main dialects >output
sort output | diff - <(printf 'finished %s\n' child dialects dialects dialects)

# The user's own class path must not hide the library.
mkdir classes
mv ./*.class classes
mpiexec -n 2 java -cp classes Main stuck 2>report && exit 1
grep deadlock report
grep -F "Main.java:$(grep -n '/\* deadlock' "$SRCDIR/Main.java" | cut -d: -f1)" report
