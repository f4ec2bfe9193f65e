libmpi_abi_la_SOURCES += comm/channel.c comm/channel.h comm/comm.c comm/comm.h comm/factors.c \
	comm/group.c comm/group.h comm/hardware.c comm/hardware.h comm/intercomm.c comm/intercomm.h \
	comm/port.c comm/port.h comm/session.c comm/session.h comm/spawn.c comm/spawn.h comm/split.c \
	comm/topology.c comm/topology.h
