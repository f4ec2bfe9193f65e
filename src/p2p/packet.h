/* What travels in an inbox slot. Only src/p2p and its observers need this.
 *
 * A message starts with one of three packets, by its size. An offer is answered with TOOK and PULL,
 * and a pull with WROTE or fragments, until both sides have counted all of the message's bytes.
 */
#ifndef CHALK_P2P_PACKET_H
#define CHALK_P2P_PACKET_H

#include "src/base/call.h"
#include "src/p2p/transfer.h"
#include "src/shm/job.h"

#define INLINE_BYTES 32
#define RTS_CELL_BYTES 4096

enum packet_kind {
    PACKET_INLINE, /* a message, with its payload in the slot */
    PACKET_CELL,   /* a message, with its payload in a cell */
    PACKET_RTS,    /* a message whose payload waits with its sender */

    PACKET_READ, /* to the sender: I have read, or do not want, this many bytes */
    PACKET_CTS,  /* to the sender: get this range to me */

    PACKET_WRITTEN,         /* to the receiver: I have written this many bytes into your buffer */
    PACKET_INLINE_FRAGMENT, /* to the receiver: a piece of a pulled range */
    PACKET_CELL_FRAGMENT,

    PACKET_CANCEL,    /* to the receiver: drop this offer, if it is still unmatched */
    PACKET_CANCELLED, /* to the sender: I did */

    PACKET_TIMING, /* under --network: when my next message is due */
};

struct timing {
    uint64_t due_ns, cost_ns;
};

struct packet {
    union {
        struct { /* of a message */
            struct envelope envelope;
            call_site site;
        };
        struct {                       /* of what follows an offer */
            struct transfer *receiver; /* has meaning only in the receiving process */
            size_t from;
        };
        struct timing timing;
    };
    union {
        char payload[INLINE_BYTES];
        struct {
            size_t bytes;
            shared_offset cell; /* for an offer, an observer's note; for a pull, see rendezvous.c */
            struct transfer *sender;
            uint64_t address; /* of the buffer, if a single copy may be tried */
        };
    };
    uint16_t process; /* that wrote the packet */
    uint8_t kind;
    union {
        uint8_t inline_bytes;
        bool still_filling; /* the cell's `progress` tells how much of the payload is there */
    };
    uint32_t slot_flag; /* the inbox's; never copy over it */
};

_Static_assert(offsetof(struct packet, slot_flag) == SLOT_BYTES, "a packet fills a slot");

static inline bool packet_is_inline(const struct packet *packet)
{
    return packet->kind == PACKET_INLINE || packet->kind == PACKET_INLINE_FRAGMENT;
}

static inline size_t packet_bytes(const struct packet *packet)
{
    return packet_is_inline(packet) ? packet->inline_bytes : packet->bytes;
}

/* Under an observer even small messages are offered. Their payload then rides with the note. */
static inline size_t rts_cell_bytes(const struct packet *offer)
{
    return offer->cell && offer->bytes <= RTS_CELL_BYTES ? offer->bytes : 0;
}

/* A message that arrived before its receive, in unexpected_queue. */
struct message {
    struct match_entry entry;
    struct packet packet;
};

/* The observers' way in. While it is set, each message carries a note of CELL_NOTE_BYTES from
 * `sending` to `matched`, unless shared memory is short: then `note` is null. And none of the
 * program's own messages is buffered. A receive's `mode` is SEND_STANDARD. */
struct p2p_observer {
    void (*starting)(const struct transfer *transfer, enum send_mode mode);
    void (*sending)(const struct transfer *send, void *note);
    void (*matched)(struct transfer *receive, const struct packet *message, const void *note);
};

extern const struct p2p_observer *p2p_observer;

/* If this is set and says yes, it has copied the packet, and gives it to handle_packet later. */
extern bool (*p2p_holds)(const struct packet *packet);
void handle_packet(const struct packet *packet);

/* For an observer that only listens, and so leaves messages on their fast ways. */
struct p2p_listener {
    void (*sent)(int process, const struct envelope *envelope, size_t bytes);
    void (*matched)(const struct transfer *receive);
    void (*withdrawn)(const struct transfer *send);
};

extern const struct p2p_listener *p2p_listener;

#endif
