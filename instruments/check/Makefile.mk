libmpi_abi_la_SOURCES += instruments/check/buffers.c instruments/check/buffers.h \
	instruments/check/check.c instruments/check/check.h instruments/check/collectives.c \
	instruments/check/contents.c instruments/check/contents.h instruments/check/footprint.c \
	instruments/check/footprint.h instruments/check/leaks.c \
	instruments/check/thread_rules.c instruments/check/messages.c \
	instruments/check/handle_map.h instruments/check/loans.c instruments/check/loans.h \
	instruments/check/shadow.c instruments/check/shadow.h instruments/check/hooks.h \
	instruments/check/happens_before.c instruments/check/happens_before.h \
	instruments/check/history.c instruments/check/history.h instruments/check/touches.c \
	instruments/check/imports.c instruments/check/imports.h \
	instruments/check/vector_clock.c instruments/check/vector_clock.h \
	instruments/check/window_access.c instruments/check/window_buffers.c \
	instruments/check/window_check.h instruments/check/window_log.c \
	instruments/check/window_order.c instruments/check/window_stores.c \
	instruments/check/window_touches.c instruments/check/window_watch.h

libmpi_abi_la_SOURCES += instruments/check/memory.c instruments/check/memory.h \
	instruments/check/memory_arrays.c instruments/check/memory_bounds.c \
	instruments/check/memory_lifetimes.c instruments/check/memory_types.c \
	instruments/check/memory_use.h instruments/check/memory_windows.c
