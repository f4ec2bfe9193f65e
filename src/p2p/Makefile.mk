libmpi_abi_la_SOURCES += src/p2p/cancel.c src/p2p/cancel.h src/p2p/context.h src/p2p/eager.h \
	src/p2p/generalized.c src/p2p/generalized.h src/p2p/match.c src/p2p/match.h src/p2p/outbox.c \
	src/p2p/outbox.h src/p2p/packet.c src/p2p/packet.h src/p2p/partitioned.c src/p2p/partitioned.h \
	src/p2p/progress.c src/p2p/progress.h src/p2p/receive.c src/p2p/receive.h src/p2p/rendezvous.c \
	src/p2p/rendezvous.h src/p2p/request.c src/p2p/request.h src/p2p/send.c src/p2p/send_buffer.c \
	src/p2p/send_buffer.h src/p2p/sendrecv.c src/p2p/sendrecv.h src/p2p/status.h \
	src/p2p/history.h src/p2p/transfer.h src/p2p/unexpected.c src/p2p/unexpected.h
