EXTRA_DIST += bench/axes.py bench/cases.c bench/compare.py bench/formulas.c bench/growth.c \
	bench/simulation.py bench/heat_map.py bench/hooks.c \
	bench/job.c bench/libraries.py bench/plot.py bench/sizes.c bench/solver.c bench/space.c \
	bench/space.py bench/space/collectives.h bench/space/patterns.h bench/space/work.h \
	bench/subarray.c bench/summary.py bench/timing.h bench/tracing.c bench/windows.c

# make bench BENCH='pair --rounds 3'; see BENCH=--help
bench: all
	$(PYTHON) -B $(srcdir)/bench/compare.py $(BENCH)
.PHONY: bench
