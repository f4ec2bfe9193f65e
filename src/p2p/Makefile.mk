libmpi_abi_la_SOURCES += src/p2p/catch_up.c src/p2p/catch_up.h src/p2p/context.h \
	src/p2p/large.c src/p2p/match.c src/p2p/match.h src/p2p/network.c src/p2p/network.h \
	src/p2p/outbox.c src/p2p/packet.h src/p2p/payload.c src/p2p/protocol.h src/p2p/receive.c \
	src/p2p/request.c src/p2p/request.h src/p2p/send.c src/p2p/send_buffer.c \
	src/p2p/send_buffer.h src/p2p/status.h src/p2p/transfer.h

libmpi_abi_la_SOURCES += src/api/completion.c src/api/grequest.c src/api/message_arguments.h \
	src/api/partitioned.c src/api/probe.c src/api/requests.c src/api/send_buffers.c \
	src/api/send_receive.c src/api/sendrecv.c
