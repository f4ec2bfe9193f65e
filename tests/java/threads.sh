#!/bin/bash
# Which of a JVM's threads can end a wait, with the java on PATH.
exec python3 "$TOP_SRCDIR/tests/checking/threads.py" "java:${1-}"
