#!/bin/bash
# The manual is true: its settings, the README's report, and its links.
source "$TOP_SRCDIR/tests/check.sh"

mpicc -I"$TOP_SRCDIR" "$SRCDIR/settings_rows.c" -o settings_rows
(unset "${!CHALK_@}" && ./settings_rows) >rows
diff rows <(grep -E '^\| .CHALK_[A-Z_]+. \| -?[0-9]' "$TOP_SRCDIR/docs/settings.md")

cp "$TOP_SRCDIR/examples/swap.c" .
mpicc swap.c -o swap
mpiexec -n 2 ./swap 2>report && fail "the swap did not deadlock"
check_contains "$(cat "$TOP_SRCDIR/README.md")" "$(cat report)"

for tool in mpicc mpiexec; do
    grep -q "^.TH ${tool^^} " "$(dirname "$(command -v $tool)")/../man/man1/$tool.1"
done

for page in "$TOP_SRCDIR"/{README.md,CONTRIBUTING.md,docs/*.md,examples/README.md}; do
    for link in $(grep -oP '\]\(\K(?!http)[^)#]+' "$page" || true); do
        [ -e "$(dirname "$page")/$link" ] || fail "$page links to the missing $link"
    done
done
