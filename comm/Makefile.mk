libmpi_abi_la_SOURCES += \
	comm/comm.c comm/comm.h \
	comm/factors.c \
	comm/group.c comm/group.h \
	comm/meet.c comm/meet.h \
	comm/session.c comm/session.h \
	comm/split.c \
	comm/topology.c comm/topology.h \
	src/api/comm_arguments.c src/api/comm_arguments.h \
	src/api/communicators.c \
	src/api/groups.c \
	src/api/topologies.c
