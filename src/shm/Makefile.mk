libmpi_abi_la_SOURCES += src/shm/cell.c src/shm/cell.h src/shm/cleanup.c src/shm/cleanup.h \
	src/shm/copy.c src/shm/copy.h src/shm/doorbell.c src/shm/doorbell.h src/shm/exit_status.h \
	src/shm/extent.c src/shm/extent.h src/shm/foreign.c src/shm/foreign.h src/shm/heap.c \
	src/shm/heap.h src/shm/idle.c src/shm/idle.h src/shm/ids.h src/shm/inbox.h src/shm/job.c \
	src/shm/job.h src/shm/join.c src/shm/machine.c src/shm/machine.h src/shm/memcheck.c \
	src/shm/memcheck.h src/shm/outsider.c src/shm/outsider.h src/shm/pages.c src/shm/pages.h \
	src/shm/procfs.c src/shm/procfs.h src/shm/progress.c src/shm/progress.h src/shm/remote.c \
	src/shm/remote.h src/shm/spawn.c src/shm/spawn.h src/shm/topology.h src/shm/volumes.c \
	src/shm/volumes.h src/shm/wait.c src/shm/wait.h src/shm/waiters.c src/shm/waiters.h
