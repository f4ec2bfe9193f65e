bin_mpiexec_SOURCES += tools/mpiexec/explore/choices_file.c \
	tools/mpiexec/explore/choices_file.h tools/mpiexec/explore/explore.c \
	tools/mpiexec/explore/explore.h tools/mpiexec/explore/orders.c \
	tools/mpiexec/explore/orders.h tools/mpiexec/explore/outputs.c \
	tools/mpiexec/explore/outputs.h tools/mpiexec/explore/reasons.c \
	tools/mpiexec/explore/replay.c tools/mpiexec/explore/replay.h tools/mpiexec/explore/runs.c \
	tools/mpiexec/explore/search.h tools/mpiexec/explore/summary.c
