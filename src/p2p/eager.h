/* The eager protocol: the payload goes with the envelope. It rides in the inbox's slot if it fits,
 * and else in a cell. The receiver's half is unload_payload. */
#ifndef CHALK_P2P_EAGER_H
#define CHALK_P2P_EAGER_H

#include "src/base/settings.h"
#include "src/p2p/packet.h"

static inline bool may_be_eager(int process, size_t bytes)
{
    /* A limit of 0 means that nothing is eager, not even an empty message. */
    return bytes <= (size_t)settings.eager_limit && settings.eager_limit &&
           !load_acquire32(&process_at(process)->congested);
}

enum eager_outcome {
    EAGER_POSTED,
    EAGER_INBOX_IS_FULL,
    EAGER_NO_CELL, /* shared memory is short */
};

/* `packet` has its envelope and its site. `send` is null for a send that needs no transfer. */
static inline enum eager_outcome eager_post(int process, struct packet *packet,
                                            const struct buffer *data, const struct transfer *send)
{
    size_t bytes = buffer_bytes(data);
    bool has_note = send && policies.messages_carry_notes;
    if (bytes <= INLINE_BYTES && !has_note) {
        packet->kind = PACKET_EAGER_INLINE;
        return post_inline(process, packet, data, 0, bytes) ? EAGER_POSTED : EAGER_INBOX_IS_FULL;
    }
    packet->kind = PACKET_EAGER_CELL;
    packet->bytes = bytes;
    if (!(packet->cell = cell_take(bytes, process)))
        return EAGER_NO_CELL;
    if (has_note)
        cell_at(packet->cell)->note = send->note;
    return post_cell(process, packet, data, 0) ? EAGER_POSTED : EAGER_INBOX_IS_FULL;
}

#endif
