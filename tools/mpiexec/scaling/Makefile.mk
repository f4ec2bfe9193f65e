bin_mpiexec_SOURCES += tools/mpiexec/scaling/measure.c tools/mpiexec/scaling/plot.c \
	tools/mpiexec/scaling/scaling.c tools/mpiexec/scaling/scaling.h \
	tools/mpiexec/scaling/series.h tools/mpiexec/scaling/table.c tools/mpiexec/scaling/verdict.c
