libmpi_abi_la_SOURCES += instruments/mpit/handles.c instruments/mpit/handles.h \
	instruments/mpit/variables.c instruments/mpit/variables.h
