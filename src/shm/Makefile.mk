libmpi_abi_la_SOURCES += src/shm/cell.c src/shm/cell.h src/shm/doorbell.c src/shm/doorbell.h \
	src/shm/heap.c src/shm/heap.h src/shm/inbox.h src/shm/job.c src/shm/job.h src/shm/machine.c \
	src/shm/machine.h src/shm/remote.c src/shm/remote.h src/shm/wait.c src/shm/wait.h \
	src/shm/idle.c src/shm/idle.h src/shm/estate.c src/shm/estate.h src/shm/extent.c \
	src/shm/extent.h src/shm/pages.c src/shm/pages.h
libmpi_abi_la_SOURCES += src/shm/topology.h
