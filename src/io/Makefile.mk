libmpi_abi_la_SOURCES += src/io/access.c src/io/access.h src/io/datarep.c src/io/datarep.h \
	src/io/exchange.c src/io/file.c src/io/file.h src/io/sieve.c src/io/view.c src/io/view.h \
	src/api/file_access.c src/api/files.c src/api/files.h
