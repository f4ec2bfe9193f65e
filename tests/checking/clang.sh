#!/bin/bash
# Clang calls other hooks than GCC does.
source "$TOP_SRCDIR/tests/check.sh"
need clang
FLAGS=--check CHALK_CC=clang python3 -B "$SRCDIR/cases.py" touches.c
