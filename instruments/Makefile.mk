libmpi_abi_la_SOURCES += instruments/instruments.c instruments/instruments.h \
	instruments/notes.h
