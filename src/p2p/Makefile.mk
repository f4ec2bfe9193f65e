libmpi_abi_la_SOURCES += src/p2p/catch_up.c src/p2p/catch_up.h src/p2p/context.h \
	src/p2p/match.c src/p2p/match.h src/p2p/outbox.c src/p2p/packet.h src/p2p/payload.c \
	src/p2p/protocol.h src/p2p/receive.c src/p2p/rendezvous.c src/p2p/request.c src/p2p/request.h \
	src/p2p/send.c src/p2p/send_buffer.c src/p2p/send_buffer.h src/p2p/status.h src/p2p/transfer.h
