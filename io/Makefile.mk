libmpi_abi_la_SOURCES += io/access.c io/access.h io/datarep.c io/datarep.h io/descriptor.c \
	io/descriptor.h io/exchange.c io/file.c io/file.h io/independent.c io/mapping.c io/mapping.h \
	io/open.c io/range_lock.c io/range_lock.h io/stream.c io/stream.h io/view.c io/view.h
