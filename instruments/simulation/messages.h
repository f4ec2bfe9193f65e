/* Messages in simulated time. The data moves at once, as ever, with the offset of a flight in its
 * note. The gate does not match a message before it has arrived, and a send is held until then. */
#ifndef CHALK_SIMULATION_MESSAGES_H
#define CHALK_SIMULATION_MESSAGES_H

#include "src/p2p/request.h"
#include "src/p2p/unexpected.h"

void messages_listen(void);

/* NEVER if that is not known yet. 0 for a message that takes no time. */
uint64_t message_arrival_ns(const struct message *message);

/* For one that has just been queued. False if it takes no time; else `has_arrived` will be told. */
bool message_expect(const struct message *message, void (*has_arrived)(const struct envelope *));

/* For the seam's holds_transfer. */
bool message_holds(struct transfer *transfer);

/* A time before which the transfer will not be done; or NEVER. */
uint64_t message_due_ns(const struct transfer *transfer);

/* Of a request that is complete: when its message arrived, or 0 if that is not known. */
uint64_t request_completed_ns(const struct request *request);

/* Those that are expected; receives that have matched, and whose data is still being copied. */
extern size_t messages_on_their_way, receives_under_way;

#endif
