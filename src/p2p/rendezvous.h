/* The rendezvous protocol, for messages that are large or synchronous. packet.h has its outline. */
#ifndef CHALK_P2P_RENDEZVOUS_H
#define CHALK_P2P_RENDEZVOUS_H

#include "src/p2p/packet.h"

/* The sender's first step. False if the inbox was full. */
bool rendezvous_post_rts(struct transfer *send);

/* The receiver's, once a receive has matched the RTS. */
void rendezvous_accept(struct transfer *receive, const struct packet *rts);

/* All further steps of either side. */
void rendezvous_handle(const struct packet *packet);

#endif
