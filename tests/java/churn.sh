#!/bin/bash
# A small young generation makes the collector find dropped objects soon.
source "$TOP_SRCDIR/tests/check.sh"

mpijavac --release 11 -d . "$SRCDIR"/{Churn,Check}.java
mpiexec -n 1 java -XX:+UseSerialGC -Xms128m -Xmx128m -Xmn2m -XX:+AlwaysPreTouch \
    -XX:TieredStopAtLevel=1 -Djava.util.concurrent.ForkJoinPool.common.parallelism=3 Churn
