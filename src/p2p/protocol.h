/* What the files of src/p2p share with each other. */
#ifndef CHALK_P2P_PROTOCOL_H
#define CHALK_P2P_PROTOCOL_H

#include "src/p2p/packet.h"
#include "src/p2p/transfer.h"
#include "src/shm/wait.h"

/* Something to put into another process's inbox. */
struct outgoing {
    struct link link;
    bool (*attempt)(struct outgoing *); /* false if it has more to do */
    int process;
    struct transfer *transfer;
    struct packet packet;
};

/* outbox.c: runs the outgoing now if it can. Otherwise returns the copy that it keeps, in order. */
struct outgoing *outbox_run(struct outgoing *outgoing);
bool outbox_is_clear_for(int process);
void outbox_withdraw(struct transfer *send); /* one that is `queued` */
void outbox_wake_senders(void);

/* payload.c: each returns false if the inbox was full. `packet` is complete but for its payload. */
bool post_packet(int process, const struct packet *packet);
bool post_inline(int process, struct packet *packet, const struct buffer *data, size_t from,
                 size_t bytes);
bool post_cell(int process, struct packet *packet, const struct buffer *data, size_t from);

/* Unpacks the first `bytes` of a packet's payload, and gives its cell back. */
void unload_payload(const struct packet *packet, const struct buffer *data, size_t from,
                    size_t bytes);

/* catch_up.c: for a sender that cannot finish until the process has read its inbox. */
void ask_to_read_inbox(int process);
extern unsigned calls_since_delivery;

/* rendezvous.c */
void accept_offer(struct transfer *receive, const struct packet *offer);
void handle_follow_up(const struct packet *packet);

/* receive.c */
bool drop_offer(const struct packet *cancel);

/* Counts a message that this process holds against CHALK_UNMATCHED_BUDGET, and ends that. */
void budget_charge(const struct packet *message);
void budget_refund(const struct packet *message);

static inline void transfer_finish(struct transfer *transfer)
{
    if (transfer->is_send)
        list_remove(&transfer->entry.link);
    transfer->done = true;
    pending_work--;
    if (transfer->when_done)
        transfer->when_done(transfer);
}

/* Up to INLINE_BYTES, in at most two overlapping moves: a call to memcpy would cost more. */
static inline void copy_few(char *to, const char *from, size_t bytes)
{
    if (bytes >= 16) {
        __builtin_memcpy(to, from, 16);
        __builtin_memcpy(to + bytes - 16, from + bytes - 16, 16);
    } else if (bytes >= 8) {
        __builtin_memcpy(to, from, 8);
        __builtin_memcpy(to + bytes - 8, from + bytes - 8, 8);
    } else if (bytes >= 4) {
        __builtin_memcpy(to, from, 4);
        __builtin_memcpy(to + bytes - 4, from + bytes - 4, 4);
    } else if (bytes > 0) {
        to[0] = from[0];
        to[bytes / 2] = from[bytes / 2];
        to[bytes - 1] = from[bytes - 1];
    }
}

#endif
