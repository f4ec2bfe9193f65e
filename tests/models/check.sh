#!/bin/bash
# Explores every interleaving of a model with spin, whole and then with each of its steps removed.
source "$TOP_SRCDIR/tests/check.sh"
need spin

spin -a "$SRCDIR/$1.pml"
gcc -w -DSAFETY pan.c -o pan

whole=$(WITHOUT='' ./pan -w20)
check_contains "$whole" "errors: 0"
check_lacks "$whole" "too small"
check_lacks "$whole" "not completed"

steps=$(grep -oP 'getenv\)\("WITHOUT"\), *"\K[^"]+' pan.m | sort -u)
[ "$(wc -l <<<"$steps")" -ge 4 ] || fail "too few steps: $steps"
while read -r step; do
    [[ $(WITHOUT=$step ./pan -w20) == *"errors: 1"* ]] || fail "the model holds without: $step"
done <<<"$steps"
