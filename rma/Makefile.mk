libmpi_abi_la_SOURCES += rma/access.c rma/access.h rma/active_message.c rma/active_message.h \
	rma/epoch.c rma/epoch.h rma/hints.c rma/hints.h rma/lock.c rma/lock.h rma/memory.c \
	rma/memory.h rma/queue.c rma/queue.h rma/queued_access.c rma/regions.c rma/regions.h \
	rma/snapshot.c rma/snapshot.h rma/waits.c rma/waits.h rma/window.c rma/window.h
