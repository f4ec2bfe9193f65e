/* Packets: what travels in the slots of an inbox. There are two protocols.
 *
 * Eager (eager.h): one packet carries the envelope and the payload, which is in the slot itself or
 * in a cell. The send is over at once, whether or not there is a receive for it.
 *
 * Rendezvous (rendezvous.c): the first packet is a request to send (RTS), perhaps with the start
 * of the payload. Once a receive has matched it, the receiver reads the rest from the sender's
 * memory, or answers with a clear to send (CTS) for the sender to deliver it. It may do the one for
 * half, and the other for the rest.
 */
#ifndef CHALK_P2P_PACKET_H
#define CHALK_P2P_PACKET_H

#include "src/p2p/transfer.h"
#include "src/shm/job.h"

#define INLINE_BYTES 32

enum packet_kind {
    /* These three start a message, and are matched. */
    PACKET_EAGER_INLINE,
    PACKET_EAGER_CELL,
    PACKET_RTS,

    PACKET_CTS,  /* to the sender: get this range to me */
    PACKET_READ, /* to the sender: I have read, or do not want, this many bytes */

    PACKET_WRITTEN,         /* to the receiver: I have written this many bytes into your buffer */
    PACKET_INLINE_FRAGMENT, /* to the receiver: a piece of the range that you cleared */
    PACKET_CELL_FRAGMENT,

    PACKET_CANCEL,    /* to the receiver: drop this RTS, unless it has been matched */
    PACKET_CANCELLED, /* to the sender: I did */
};

struct packet {
    union {
        struct { /* of a message */
            struct envelope envelope;
            call_site site;
        };
        struct {                       /* of what follows an RTS */
            struct transfer *receiver; /* has meaning only in the receiving process */
            size_t from;
        };
    };
    union {
        char payload[INLINE_BYTES];
        struct {
            size_t bytes;
            shared_offset cell; /* for an RTS or a CTS, see rendezvous.c */
            struct transfer *sender;
            uint64_t address; /* of the buffer, if a single copy may be tried */
        };
    };
    uint16_t process; /* that wrote the packet */
    uint8_t kind;
    union {
        uint8_t inline_bytes;
        bool sends_ahead; /* an RTS's cell has the start of the payload, and not just a note */
    };
    uint32_t slot_flag; /* the inbox's; never copy over it */
};

_Static_assert(offsetof(struct packet, slot_flag) == SLOT_BYTES, "a packet fills a slot");

static inline bool packet_starts_message(const struct packet *packet)
{
    return packet->kind <= PACKET_RTS;
}

static inline bool packet_is_inline(const struct packet *packet)
{
    return packet->kind == PACKET_EAGER_INLINE || packet->kind == PACKET_INLINE_FRAGMENT;
}

static inline size_t packet_bytes(const struct packet *packet)
{
    return packet_is_inline(packet) ? packet->inline_bytes : packet->bytes;
}

/* Under policies.messages_carry_notes: what the send had in its note, or null if that is lost. */
static inline const struct note *message_note(const struct packet *message)
{
    return !packet_is_inline(message) && message->cell ? &cell_at(message->cell)->note : NULL;
}

/* Of a packet that has a cell: the bytes of payload in it. */
static inline size_t bytes_in_cell(const struct packet *packet)
{
    return packet->kind != PACKET_RTS ? packet->bytes
           : packet->sends_ahead      ? MIN(packet->bytes, LARGEST_CELL)
                                      : 0;
}

/* Each returns false if the inbox was full. `packet` is complete but for its payload, which is the
 * bytes of `data` from `from` on. post_cell takes over packet->cell in either case. */
bool post_packet(int process, const struct packet *packet);
bool post_inline(int process, struct packet *packet, const struct buffer *data, size_t from,
                 size_t bytes);
bool post_cell(int process, struct packet *packet, const struct buffer *data, size_t from);

/* Unpacks the first `bytes` of a packet's payload, and gives its cell back. */
void unload_payload(const struct packet *packet, const struct buffer *data, size_t from,
                    size_t bytes, size_t footprint);

#endif
