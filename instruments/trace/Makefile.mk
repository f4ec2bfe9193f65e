libmpi_abi_la_SOURCES += instruments/trace/arguments.c instruments/trace/calls.c \
	instruments/trace/lane.c instruments/trace/lane.h instruments/trace/log.h \
	instruments/trace/starvation.c instruments/trace/trace.h instruments/trace/traffic.c
