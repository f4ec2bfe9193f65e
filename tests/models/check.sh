#!/bin/bash
# Explores every interleaving of a model with spin, whole and then with each of its steps removed.
source "$TOP_SRCDIR/tests/check.sh"
need spin

model=$SRCDIR/$1.pml
spin -a "$model"
gcc -w pan.c -o pan

# Endless loops through an accept label need a search of their own, which is blind to deadlock.
search_without() {
    local report
    report=$(WITHOUT=$1 ./pan -w20)
    if [[ $report == *"errors: 0"* ]] && grep -q '^accept:' "$model"; then
        report+=$(WITHOUT=$1 ./pan -w20 -a)
    fi
    echo "$report"
}

whole=$(search_without '')
check_contains "$whole" "errors: 0"
check_lacks "$whole" "errors: 1"
check_lacks "$whole" "too small"
check_lacks "$whole" "not completed"

steps=$(grep -oP 'getenv\)\("WITHOUT"\), *"\K[^"]+' pan.m | sort -u)
[ "$(wc -l <<<"$steps")" -ge 4 ] || fail "too few steps: $steps"
while read -r step; do
    [[ $(search_without "$step") == *"errors: 1"* ]] || fail "the model holds without: $step"
done <<<"$steps"
