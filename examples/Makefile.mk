EXTRA_DIST += examples/README.md examples/amdahl.c examples/overlap.c \
	examples/broadcast.c examples/columns.c examples/counter.c \
	examples/grade.py examples/heat.c examples/hello.c examples/library.c examples/list.c examples/merge.c \
	examples/pi.c examples/ring.c examples/rounds.c examples/rows.c examples/swap.c \
	examples/workers.c

EXTRA_DIST += examples/python/broadcast.py examples/python/hello.py examples/python/pi.py \
	examples/python/ring.py examples/python/swap.py
