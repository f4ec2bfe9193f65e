# shellcheck shell=bash
# What the scripts for other compilers, C libraries and kernels share. They run from the top of a checkout.
set -euo pipefail

# shellcheck disable=SC2034 # for them
cache=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/chalk-mpi

skip() {
    echo "skipped: $*"
    exit 77
}

# install_for COMMAND DEBIAN-PACKAGE
install_for() {
    local as_root=()
    command -v "$1" >/dev/null && return
    command -v apt-get >/dev/null || skip "$1 is missing"
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "$2" >/dev/null || skip "cannot install $2"
}

# configure_in FOLDER OPTION...: enters the folder, for a quick build of the C parts.
configure_in() {
    [ -f configure ] || autoreconf -i >/dev/null 2>&1
    mkdir -p "$1"
    cd "$1"
    ../configure --quiet --enable-werror --disable-fortran --disable-java CFLAGS='-g -O1' "${@:2}"
}

build() {
    make -s -j"$(nproc)" "$@" >/dev/null
}

run_tests() {
    python3 -B ../tests/run.py "$@"
}
