libmpi_abi_la_SOURCES += api/abi.c api/arguments.c api/arguments.h api/attributes.c \
	api/collective_arguments.c api/collective_arguments.h api/collectives.c api/comm_arguments.c \
	api/comm_arguments.h api/communicators.c api/completion.c api/entry.c api/entry.h \
	api/environment.c api/environment.h api/errors.c api/file_access.c api/files.c \
	api/files.h api/grequest.c api/groups.c api/info.c api/init.c api/lifetime.h \
	api/message_arguments.h api/neighbors.c api/ops.c api/pack.c api/partitioned.c api/private.c \
	api/probe.c api/processes.c api/raise.c api/raise.h api/reductions.c api/requests.c \
	api/send_buffers.c api/send_receive.c api/sendrecv.c api/sessions.c api/tool_handles.c \
	api/tools.c api/tools.h api/topologies.c api/type_constructors.c api/types.c \
	api/window_access.c api/window_arguments.h api/window_epochs.c api/windows.c
