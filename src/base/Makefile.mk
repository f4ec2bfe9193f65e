libmpi_abi_la_SOURCES += src/base/atomic.h src/base/call.h src/base/error.c src/base/error.h \
	src/base/info.c src/base/info.h src/base/object.c src/base/object.h src/base/settings.c \
	src/base/settings.h src/base/support.c src/base/support.h src/base/threads.c \
	src/base/threads.h src/api/arguments.c src/api/arguments.h src/api/entry.h
libmpi_abi_la_SOURCES += src/base/observer.c src/base/observer.h src/api/entry.c src/api/init.c \
	src/api/lifetime.h src/base/hold.c src/base/hold.h
