libmpi_abi_la_SOURCES += instruments/schedule/candidates.c instruments/schedule/candidates.h \
	instruments/schedule/gate.c instruments/schedule/gate.h instruments/schedule/lots.h \
	instruments/schedule/turns.c instruments/schedule/turns.h
