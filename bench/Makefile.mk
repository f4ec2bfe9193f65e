EXTRA_DIST += bench/cases.c bench/compare.py bench/growth.c bench/job.c bench/libraries.py \
	bench/plot.py bench/sizes.c bench/solver.c bench/subarray.c bench/timing.h \
	bench/tracing.c bench/windows.c

# make bench BENCH='pair --rounds 3'; see BENCH=--help
bench: all
	$(PYTHON) -B $(srcdir)/bench/compare.py $(BENCH)
.PHONY: bench
