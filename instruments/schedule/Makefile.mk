libmpi_abi_la_SOURCES += instruments/schedule/network.c instruments/schedule/network.h \
	instruments/schedule/wildcards.c instruments/schedule/wildcards.h
