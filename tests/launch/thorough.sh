#!/bin/bash
# The long forms of the other tests.
source "$TOP_SRCDIR/tests/check.sh"

KILLS=1000 python3 -B "$SRCDIR/kills.py" | tail -n 3
MANY=1000 python3 -B "$SRCDIR/confinement.py" test_open_files_limit
RUNS=200000 bash "$SRCDIR/parsers.sh"
