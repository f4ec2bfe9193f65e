/* Putting packets and their payloads into another process's inbox, and taking payloads out. */
#include "src/p2p/packet.h"

#include "src/shm/wait.h"

#include <sched.h>
#include <string.h>

/* The receiver of a larger payload copies one piece out while the sender copies the next one in. */
#define SMALLEST_PIECE ((size_t)4096)
#define PIECES_PER_CELL 8

struct p2p_counters p2p_counters;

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

bool post_packet(int process, const struct packet *packet)
{
    struct process *peer = process_at(process);
    uint64_t ticket;
    struct slot *slot = inbox_claim(&peer->inbox, &ticket);
    if (UNLIKELY(!slot))
        return false;
    memcpy(slot->contents, packet, SLOT_BYTES);
    ((struct packet *)slot)->process = (uint16_t)self->index;
    inbox_publish(slot, ticket);
    wake_after_fence(peer); /* the claim was the fence */
    return true;
}

bool post_inline(int process, struct packet *packet, const struct buffer *data, size_t from,
                 size_t bytes)
{
    packet->inline_bytes = (uint8_t)bytes;
    if (LIKELY(data->type->dense))
        copy_few(packet->payload, buffer_start(data) + from, bytes);
    else
        buffer_pack(data, from, bytes, packet->payload);
    if (UNLIKELY(!post_packet(process, packet)))
        return false;
    p2p_counters.inline_bytes += bytes;
    return true;
}

/* Eager sends never wait, so a sender would fill the inbox of a receiver that only lacks a core. By
 * the time that gets one, the first payloads would have left the cache. */
static void make_way_for(int process, size_t bytes)
{
    static int receiver;
    static size_t in_a_row;
    const struct process *peer = process_at(process);
    bool lacks_core = load_acquire32(&peer->is_waiting) && load_acquire32(&peer->is_off_core);
    in_a_row = lacks_core && process == receiver ? in_a_row + bytes : 0;
    receiver = process;
    if (in_a_row >= cache_share() / 2) {
        in_a_row = 0;
        sched_yield();
    }
}

/* A copy past the cache ends with a fence that waits for memory, which short ones do not repay. */
static size_t piece_of(size_t bytes)
{
    return next_copy_goes_past_cache()
               ? LARGE_CELL / 2
               : MAX(SMALLEST_PIECE, MIN(bytes, LARGE_CELL) / PIECES_PER_CELL & -SMALLEST_PIECE);
}

bool post_cell(int process, struct packet *packet, const struct buffer *data, size_t from)
{
    struct cell *cell = cell_at(packet->cell);
    size_t bytes = bytes_in_cell(packet), piece = bytes;
    /* A receiver that we wake may take our core, and would then wait for the rest in our way. */
    if (bytes > SMALLEST_PIECE &&
        (!job_is_crowded() ||
         doorbell_state(load_acquire32(&process_at(process)->doorbell)) == AWAKE))
        piece = MIN(piece_of(bytes), bytes);
    pack_payload(data, from, piece, cell->payload);
    if (bytes > SMALLEST_PIECE)
        store_relaxed(&cell->progress, piece);
    if (UNLIKELY(!post_packet(process, packet))) {
        cell_give_back(packet->cell, bytes);
        return false;
    }
    for (size_t filled = piece; filled < bytes;) {
        piece = MIN(piece_of(bytes), bytes - filled);
        pack_payload(data, from + filled, piece, cell->payload + filled);
        filled += piece;
        store_release(&cell->progress, filled); /* pairs with unload_while_filling */
    }
    p2p_counters.cell_bytes += bytes;
    if (packet->kind == PACKET_EAGER_CELL && job_is_crowded())
        make_way_for(process, bytes);
    return true;
}

/* Follows the sender to the payload's end, wanted or not: only then is the cell ours. */
static void unload_while_filling(const struct cell *cell, size_t total, const struct buffer *data,
                                 size_t from, size_t wanted, size_t footprint)
{
    unsigned tries = 0;
    for (size_t seen = 0; seen < total;) {
        size_t filled = load_acquire(&cell->progress);
        if (filled == seen)
            wait_briefly(&tries);
        else if (seen < wanted)
            unpack_payload(data, from + seen, MIN(filled, wanted) - seen, cell->payload + seen,
                           footprint);
        seen = filled;
    }
}

void unload_payload(const struct packet *packet, const struct buffer *data, size_t from,
                    size_t bytes, size_t footprint)
{
    if (packet_is_inline(packet)) {
        if (LIKELY(data->type->dense))
            copy_few(buffer_start(data) + from, packet->payload, bytes);
        else
            buffer_unpack(data, from, bytes, packet->payload);
        return;
    }
    size_t total = bytes_in_cell(packet);
    ASSERT(bytes <= total);
    const struct cell *cell = cell_at(packet->cell);
    if (total > SMALLEST_PIECE)
        unload_while_filling(cell, total, data, from, bytes, footprint);
    else
        unpack_payload(data, from, bytes, cell->payload, footprint);
    cell_give_back(packet->cell, total);
}
