/* mpiexec --network: messages take the time that a network would give them.
 *
 * A message of n bytes costs latency + n / bandwidth. A process sends one message at a time, and
 * meanwhile receives one at a time. The data still moves at once; the receiver holds it back until
 * it is due. So a message travels while its sender computes.
 */
#ifndef CHALK_SCHEDULE_NETWORK_H
#define CHALK_SCHEDULE_NETWORK_H

#include "src/p2p/protocol.h"

extern bool network_is_slow;

void network_init(void);

/* Takes the next turn on this process's link and tells the receiver. Returns when the turn ends.
 * The message must be the next thing that goes to that receiver. */
uint64_t network_book(const struct transfer *send);

/* For a send whose data has been buffered. */
void network_finish_at(struct transfer *send, uint64_t due_ns);

/* True if the packet is dealt with, or will go to handle_packet when it is due. */
bool network_holds(const struct packet *packet);

/* No message is on its way from or to this process. */
bool network_is_quiet(void);

#endif
