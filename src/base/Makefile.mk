libmpi_abi_la_SOURCES += src/base/atomic.h src/base/call.h src/base/errhandler.c \
	src/base/errhandler.h src/base/error.c src/base/error.h src/base/error_codes.c \
	src/base/error_codes.h src/base/hold.c src/base/hold.h src/base/info.c src/base/info.h \
	src/base/object.c src/base/object.h src/base/seam.c src/base/seam.h src/base/settings.c \
	src/base/settings.h src/base/spares.h src/base/support.c src/base/support.h src/base/threads.c \
	src/base/threads.h
