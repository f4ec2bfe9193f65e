/* The rendezvous protocol, for messages that are large or synchronous. packet.h has its outline. */
#ifndef CHALK_P2P_RENDEZVOUS_H
#define CHALK_P2P_RENDEZVOUS_H

#include "src/p2p/packet.h"

/* The sender's first step. False if the inbox was full. */
bool rendezvous_post_rts(struct transfer *send);

/* If the call has posted an RTS, the receiver now gives the sender a moment to begin waiting. */
void rendezvous_call_ends(void);

/* True for an RTS whose sender has not shown yet whether it will wait, and so help with the copy.
 */
bool rendezvous_is_early(const struct packet *packet);

/* The receiver's, once a receive has matched the RTS. */
void rendezvous_accept(struct transfer *receive, const struct packet *rts);

/* All further steps of either side. */
void rendezvous_handle(const struct packet *packet);

#endif
