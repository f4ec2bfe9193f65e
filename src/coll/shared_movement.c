/* The collectives that only move data, through a shared area. No rank passes data on: each block is
 * written once, by its owner, and read there by all who want it. */
#include "src/coll/shared_memory.h"

/* The root writes each piece into its ring, and the others read it as it appears. They go by the
 * root's amount, to stay in step with it even if that is wrong. */
bool pipelined_bcast(struct area_work *work)
{
    struct area *area = work->area;
    const struct buffer *data = &work->collective->receive.first;
    int root = work->collective->root;
    size_t room = buffer_bytes(data), total = room;
    do {
        size_t from = work->done;
        if (area->context->rank == root) {
            if (!area_has_room(area, 1))
                return false;
            size_t bytes = MIN(total - from, piece_bytes(total));
            pack_payload(data, from, bytes, mailbox_prepare(area, bytes));
            mailbox_stamp(area, exactly(total));
        } else {
            if (!mailbox_is_stamped(area, area->round, root))
                return false;
            struct mailbox *mailbox = mailbox_of(area, root);
            total = mailbox->amounts.most;
            check_amount(&work->mismatch, root, total, room);
            if (from < room)
                unpack_payload(data, from, MIN(MIN(total, room) - from, piece_bytes(total)),
                               mailbox_payload(mailbox), room);
        }
        finish_rounds(work, 1, piece_bytes(total));
    } while (work->done < total);
    return true;
}

/* The bytes of a block that the current round carries. */
static size_t next_piece(const struct area_work *work, size_t block_bytes)
{
    return work->done < block_bytes ? MIN(block_bytes - work->done, work->piece) : 0;
}

static void copy_own(struct area_work *work, struct buffer to, struct buffer from, size_t start,
                     size_t bytes, size_t footprint)
{
    if (check_amount(&work->mismatch, MPI_PROC_NULL, buffer_bytes(&from), buffer_bytes(&to)) &&
        (to.base != from.base || to.type != from.type))
        RUN_ASIDE(bytes, copy_locally(&to, &from, start, bytes, footprint));
}

/* Each round carries the next piece of every block. */
bool flat_allgather(struct area_work *work)
{
    struct area *area = work->area;
    const struct buffer *mine = &work->collective->send.first;
    const struct blocks *all = &work->collective->receive;
    int rank = area->context->rank, size = area->context->size;
    size_t footprint = collective_footprint(work->collective);
    work->piece = LARGEST_CELL;
    do {
        if (!work->has_written) {
            if (!area_has_room(area, 1))
                return false;
            work->has_written = true;
            size_t bytes = next_piece(work, buffer_bytes(mine));
            pack_payload(mine, work->done, bytes, mailbox_prepare(area, bytes));
            mailbox_stamp(area, exactly(buffer_bytes(mine)));
            copy_own(work, block_at(all, rank), *mine, work->done, bytes, footprint);
        }
        if (!area_has_exchanged(area))
            return false;
        for (int peer = 0; peer < size; peer++) {
            struct mailbox *mailbox = mailbox_of(area, peer);
            struct buffer block = block_at(all, peer);
            size_t sent = peer == rank ? buffer_bytes(mine) : mailbox->amounts.most;
            work->total = MAX(work->total, sent);
            if (peer != rank && check_amount(&work->mismatch, peer, sent, buffer_bytes(&block)))
                unpack_payload(&block, work->done, next_piece(work, sent), mailbox_payload(mailbox),
                               footprint);
        }
        finish_rounds(work, 1, work->piece);
    } while (work->done < work->total);
    return true;
}

/* ---- Gather, scatter and all-to-all, where each block has one reader ----
 *
 * A writer's payload is a row of equal slots, one for each of its readers, and each round carries
 * the next piece of every block. That also works in place. Its mailbox's amounts are the room in a
 * slot, and its longest block that goes this way. Any longer one follows as a message. */

struct block_slot {
    size_t block_bytes;
    char piece[];
};

/* The ranks from `first` up to `end`. */
struct ranks {
    int first, end;
};

static size_t largest_piece(const struct collective *collective)
{
    if (collective->kind == GATHER)
        return LARGE_BLOCK;
    size_t slots = (size_t)collective->team->context.size - 1;
    /* A root runs many rounds ahead, and all of those should stay in the cache. */
    bool takes_less = collective->kind == SCATTER && LARGE_CELL / slots >= HEAP_PAGE;
    size_t each = (takes_less ? LARGE_CELL : LARGEST_CELL) / slots;
    return (each & -sizeof(size_t)) - sizeof(struct block_slot);
}

/* Those whom a rank writes to, if `all` is SCATTER, or reads from, if it is GATHER. The range may
 * include the rank itself. */
static struct ranks peers_of(const struct collective *collective, enum collective_kind all)
{
    const struct context *context = &collective->team->context;
    int root = collective->root;
    if (collective->kind != GATHER && collective->kind != SCATTER)
        return (struct ranks){0, context->size};
    if (collective->kind == all)
        return (struct ranks){0, context->rank == root ? context->size : 0};
    return (struct ranks){root, root + 1};
}

static struct block_slot *slot_for(const struct area_work *work, char *payload, size_t room,
                                   int writer, int reader)
{
    size_t index = work->collective->kind == GATHER ? 0 : (size_t)(reader - (reader > writer));
    return (struct block_slot *)(payload + index * (sizeof(struct block_slot) + room));
}

static void leave_over(struct area_work *work, bool is_send, int peer, struct buffer block)
{
    int size = work->area->context->size;
    if (!work->left_over)
        work->left_over = allocate(2 * (size_t)size, sizeof block);
    work->left_over[is_send ? peer : size + peer] = block;
}

/* More rounds hold up every member, which a few long blocks among short ones do not repay. And the
 * writers of a gather never learn how many rounds the others need. */
static size_t longest_to_carry(const struct area_work *work, const struct blocks *send, int slots)
{
    const struct context *context = work->area->context;
    size_t piece = work->piece, longest = block_bytes(send, 0);
    if (!send->list)
        return longest <= piece || work->collective->kind != GATHER ? longest : 0;
    size_t longest_short = 0, total = longest = 0;
    for (int peer = 0; peer < context->size; peer++) {
        size_t bytes = peer == context->rank ? 0 : block_bytes(send, peer);
        total += bytes;
        longest = MAX(longest, bytes);
        longest_short = MAX(longest_short, bytes <= piece ? bytes : 0);
    }
    return total >= longest / 4 * (size_t)slots ? longest : longest_short;
}

static void write_slots(struct area_work *work, struct ranks readers, int slots)
{
    const struct collective *collective = work->collective;
    const struct blocks *send = collective->in_place ? &collective->receive : &collective->send;
    int rank = work->area->context->rank;
    size_t longest = work->total = longest_to_carry(work, send, slots);
    size_t room = ROUND_UP(next_piece(work, longest), sizeof(size_t));
    char *payload = mailbox_prepare(work->area, slots * (sizeof(struct block_slot) + room));
    for (int peer = readers.first; peer < readers.end; peer++) {
        if (peer == rank)
            continue;
        struct buffer block = block_at(send, peer);
        struct block_slot *slot = slot_for(work, payload, room, rank, peer);
        size_t bytes = slot->block_bytes = buffer_bytes(&block);
        if (bytes <= longest)
            pack_payload(&block, work->done, next_piece(work, bytes), slot->piece);
        else
            leave_over(work, true, peer, block);
    }
    mailbox_stamp(work->area, (struct amounts){room, longest});
}

static void read_slot(struct area_work *work, int peer, size_t footprint)
{
    struct mailbox *mailbox = mailbox_of(work->area, peer);
    struct buffer block = block_at(&work->collective->receive, peer);
    size_t room = mailbox->amounts.least, longest = mailbox->amounts.most;
    const struct block_slot *slot =
        slot_for(work, mailbox_payload(mailbox), room, peer, work->area->context->rank);
    work->total = MAX(work->total, longest);
    if (slot->block_bytes > longest)
        leave_over(work, false, peer, block);
    else if (check_amount(&work->mismatch, peer, slot->block_bytes, buffer_bytes(&block)))
        unpack_payload(&block, work->done, next_piece(work, slot->block_bytes), slot->piece,
                       footprint);
}

/* Beside messages, it is copied while they are under way. */
static void move_own_block(struct area_work *work, size_t footprint)
{
    int rank = work->area->context->rank;
    struct buffer to = block_at(&work->collective->receive, rank);
    struct buffer from = block_at(&work->collective->send, rank);
    if (work->left_over) {
        leave_over(work, true, rank, from);
        leave_over(work, false, rank, to);
    } else {
        copy_own(work, to, from, 0, buffer_bytes(&from), footprint);
    }
}

bool flat_personalized(struct area_work *work)
{
    struct area *area = work->area;
    const struct collective *collective = work->collective;
    int rank = area->context->rank;
    struct ranks readers = peers_of(collective, SCATTER), writers = peers_of(collective, GATHER);
    bool has_own_block = rank >= readers.first && rank < readers.end;
    bool is_rooted = collective->kind == GATHER || collective->kind == SCATTER;
    int slots = readers.end - readers.first - has_own_block;
    size_t footprint = collective_footprint(collective);
    work->piece = largest_piece(collective);
    do {
        if (slots && !work->has_written) {
            if (!area_has_room(area, 1))
                return false;
            work->has_written = true;
            write_slots(work, readers, slots);
        }
        if (!(is_rooted ? area_has_stamps(area, writers.first, writers.end)
                        : area_has_exchanged(area)))
            return false;
        for (int peer = writers.first; peer < writers.end; peer++)
            if (peer != rank)
                read_slot(work, peer, footprint);
        finish_rounds(work, 1, work->piece);
    } while (work->done < work->total);
    if (has_own_block && !collective->in_place)
        move_own_block(work, footprint);
    return true;
}
