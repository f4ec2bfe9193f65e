libmpi_abi_la_SOURCES += instruments/memory/allocator_hooks.h instruments/memory/files.c \
	instruments/memory/files.h instruments/memory/frames.c instruments/memory/frames.h \
	instruments/memory/layouts.c instruments/memory/layouts.h instruments/memory/libdw.c \
	instruments/memory/libdw.h instruments/memory/scopes.c instruments/memory/scopes.h \
	instruments/memory/pushes.c instruments/memory/pushes.h \
	instruments/memory/source.c instruments/memory/source.h instruments/memory/storage.c \
	instruments/memory/storage.h instruments/memory/views.c instruments/memory/views.h
