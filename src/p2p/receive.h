/* Matching: bringing messages and receives together. transfer.h has the calls that receive. */
#ifndef CHALK_P2P_RECEIVE_H
#define CHALK_P2P_RECEIVE_H

#include "src/p2p/unexpected.h"

/* For a packet from the inbox that starts a message. */
void receive_arrival(const struct packet *packet);

/* For the gate: takes both out of their queues, and delivers the one to the other. */
void receive_match(struct transfer *receive, struct message *message);

/* Any delivery sets this to 0; catch_up counts it up. */
extern unsigned calls_since_delivery;

#endif
