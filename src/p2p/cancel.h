/* Cancelling sends and receives. transfer.h has transfer_cancel. */
#ifndef CHALK_P2P_CANCEL_H
#define CHALK_P2P_CANCEL_H

#include "src/p2p/packet.h"

/* For PACKET_CANCEL and PACKET_CANCELLED. */
void cancel_handle(const struct packet *packet);

#endif
