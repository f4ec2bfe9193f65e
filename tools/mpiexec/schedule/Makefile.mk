bin_mpiexec_SOURCES += tools/mpiexec/schedule/network_option.c \
	tools/mpiexec/schedule/network_option.h
