/* mpiexec --network: messages take the time that a network would give them.
 *
 * A message of n bytes costs latency + n / bandwidth. A process sends one message at a time, and
 * meanwhile receives one at a time. The data still moves at once, with a note of when it is due,
 * and the gate does not match it before then. So a message travels while its sender computes.
 */
#ifndef CHALK_SCHEDULE_NETWORK_H
#define CHALK_SCHEDULE_NETWORK_H

#include "instruments/notes.h"
#include "src/p2p/packet.h"

static inline bool network_is_slow(void)
{
    return job_note()->network.bytes_per_second > 0;
}

/* All of these may be called without --network too. Then nothing takes any time. */
void network_start(void);

/* For a message that has just come from the inbox: when it is due, or 0 if it takes no time. */
uint64_t network_expect(const struct packet *message);

/* Whether the message that was due at this time has arrived. */
bool network_has_delivered(int sender, uint64_t due_ns);

/* For the gate's holds_send. */
bool network_holds_send(struct transfer *send);

/* Finishes the sends and announces the messages whose time has come. True if the alarm had. */
bool network_advance(void (*has_arrived)(const struct envelope *envelope));

/* When that will next be. 0 if this process's link is idle, in both directions. */
uint64_t network_alarm_ns(void);

/* No message is held. */
bool network_is_quiet(void);

#endif
