bin_mpiexec_SOURCES += tools/mpiexec/schedule/counts_option.c \
	tools/mpiexec/schedule/counts_option.h tools/mpiexec/schedule/network_option.c \
	tools/mpiexec/schedule/network_option.h
