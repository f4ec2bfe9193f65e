# shellcheck shell=bash
# Assertions for test scripts, which start with: source "$TOP_SRCDIR/tests/check.sh"
set -eEuo pipefail
trap 'echo "$0:$LINENO: failed: $BASH_COMMAND" >&2' ERR

fail() {
    echo "$0:${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

check_equal() {
    [ "$1" = "$2" ] || fail "'$1' is not '$2'"
}

check_contains() {
    [[ $1 == *"$2"* ]] || fail "'$2' is not in: $1"
}

check_lacks() {
    [[ $1 != *"$2"* ]] || fail "'$2' is in: $1"
}

# For a command that times real computing. If a virtual machine's host pauses one core while
# another runs, Linux may count the pause as processor time.
on_one_core() (
    taskset -pc "$(grep -oP 'Cpus_allowed_list:\s*\K\d+' /proc/self/status)" $BASHPID >/dev/null
    "$@"
)

skip() {
    echo "$*"
    exit 77
}

# Skips the test unless all these commands exist.
need() {
    for tool; do
        command -v "$tool" >/dev/null || skip "$tool is not installed"
    done
}
