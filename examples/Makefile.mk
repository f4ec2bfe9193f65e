EXTRA_DIST += examples/hello.c
