#!/bin/bash
# Runs the next java on PATH, with leave to call native code, without which JDK 24 and later warn.
# mpiexec puts this first on the PATH of a rank that is a script.

while read -r java; do
    [ "$java" -ef "$0" ] || break
done <<<"$(type -ap java)"
if [ -z "$java" ]; then
    echo "$0: there is no other java on PATH" >&2
    exit 127
fi
exec "$java" --enable-native-access=ALL-UNNAMED "$@"
