libmpi_abi_la_SOURCES += src/shm/trace_log.h src/trace/arguments.c src/trace/calls.c \
	src/trace/lane.c src/trace/lane.h src/trace/trace.h src/trace/traffic.c
