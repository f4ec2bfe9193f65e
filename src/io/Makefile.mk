libmpi_abi_la_SOURCES += src/io/access.c src/io/access.h src/io/datarep.c src/io/datarep.h \
	src/io/descriptor.c src/io/descriptor.h src/io/exchange.c src/io/file.c src/io/file.h \
	src/io/independent.c src/io/mapping.c src/io/mapping.h src/io/open.c src/io/range_lock.c \
	src/io/range_lock.h src/io/stream.c src/io/stream.h src/io/view.c src/io/view.h \
	src/api/file_access.c src/api/files.c src/api/files.h
