libmpi_abi_la_SOURCES += rma/access.c rma/access.h rma/epoch.c rma/epoch.h rma/errand.c \
	rma/errand.h rma/hints.c rma/hints.h rma/lock.c rma/lock.h rma/memory.c rma/memory.h \
	rma/queue.c rma/queue.h rma/regions.c rma/regions.h rma/relay.c \
	rma/snapshot.c rma/snapshot.h rma/waits.c rma/waits.h rma/window.c rma/window.h \
	src/api/window_access.c src/api/window_arguments.h src/api/window_epochs.c src/api/windows.c \
	src/check/window_access.c src/check/window_buffers.c src/check/window_check.h \
	src/check/window_log.c src/check/window_order.c src/check/window_stores.c \
	src/check/window_watch.h
