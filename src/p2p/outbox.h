/* The outbox: what waits for room in another process's inbox.
 *
 * Each destination has its own queue, so a full inbox neither blocks a call, nor reorders messages,
 * nor holds up those to other ranks. tests/models/outbox.pml checks the waiting for room.
 */
#ifndef CHALK_P2P_OUTBOX_H
#define CHALK_P2P_OUTBOX_H

#include "src/p2p/packet.h"

/* One or more packets that are to be posted. */
struct outgoing {
    struct link link;
    bool (*attempt)(struct outgoing *); /* false if it has more to do */
    int process;
    struct transfer *transfer;
    struct packet packet;
};

/* Makes the attempt now, unless something older waits. If that is not the end of it, returns the
 * copy that the outbox keeps. */
struct outgoing *outbox_run(struct outgoing *outgoing);

/* The same for one packet that is complete, and needs nothing done once it has left. */
void outbox_post(int process, struct packet packet);

bool outbox_is_clear_for(int process);
bool outbox_is_empty(void);

/* For a send that is `queued`. */
void outbox_withdraw(struct transfer *send);

/* For the owner of an inbox, when it has made room: wakes all who sleep for room, or the next. */
void outbox_wake_senders(bool all);

/* For a sender that cannot finish until the process has read its inbox. */
void ask_to_read_inbox(int process);

#endif
