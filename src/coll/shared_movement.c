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
                               mailbox_payload(mailbox));
        }
        finish_rounds(work, 1, piece_bytes(total));
    } while (work->done < total);
    return true;
}

static size_t bytes_from(size_t total, size_t from)
{
    return from < total ? MIN(total - from, LARGEST_CELL) : 0;
}

static void copy_own(struct area_work *work, struct buffer to, struct buffer from, size_t bytes)
{
    if (check_amount(&work->mismatch, MPI_PROC_NULL, buffer_bytes(&from), buffer_bytes(&to)) &&
        (to.base != from.base || to.type != from.type))
        buffer_copy_part(&to, work->done, &from, work->done, bytes);
}

/* Each round carries the next piece of every block. */
bool flat_allgather(struct area_work *work)
{
    struct area *area = work->area;
    const struct buffer *mine = &work->collective->send.first;
    const struct blocks *all = &work->collective->receive;
    int rank = area->context->rank, size = area->context->size;
    size_t largest = 0;
    do {
        if (!work->has_written) {
            if (!area_has_room(area, 1))
                return false;
            work->has_written = true;
            size_t bytes = bytes_from(buffer_bytes(mine), work->done);
            pack_payload(mine, work->done, bytes, mailbox_prepare(area, bytes));
            mailbox_stamp(area, exactly(buffer_bytes(mine)));
            copy_own(work, block_at(all, rank), *mine, bytes);
        }
        if (!area_has_stamps(area, 0, size))
            return false;
        for (int peer = 0; peer < size; peer++) {
            struct mailbox *mailbox = mailbox_of(area, peer);
            struct buffer block = block_at(all, peer);
            size_t sent = peer == rank ? buffer_bytes(mine) : mailbox->amounts.most;
            largest = MAX(largest, sent);
            if (peer != rank && check_amount(&work->mismatch, peer, sent, buffer_bytes(&block)))
                unpack_payload(&block, work->done, bytes_from(sent, work->done),
                               mailbox_payload(mailbox));
        }
        finish_rounds(work, 1, LARGEST_CELL);
    } while (work->done < largest);
    return true;
}

/* ---- Gather, scatter and all-to-all, where each block has one reader ----
 *
 * A writer's payload is a row of equal slots, one for each of its readers. A block that is too
 * large for its slot follows as a message. The slot says so, and so the two sides cannot disagree.
 */

struct block_slot {
    size_t bytes;
    char data[];
};

/* The ranks from `first` up to `end`. */
struct ranks {
    int first, end;
};

size_t largest_slot(int readers)
{
    size_t each = LARGEST_CELL / (size_t)readers & -sizeof(size_t);
    return each > sizeof(size_t) ? MIN(each - sizeof(size_t), LARGE_BLOCK) : 0;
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

static void write_slots(struct area_work *work, struct ranks readers, int slots)
{
    const struct blocks *send = &work->collective->send;
    if (work->collective->in_place)
        send = &work->collective->receive;
    int rank = work->area->context->rank;
    size_t room = 0, most = largest_slot(slots);
    for (int peer = readers.first; peer < (send->list ? readers.end : readers.first + 1); peer++)
        if (block_bytes(send, peer) <= most)
            room = MAX(room, ROUND_UP(block_bytes(send, peer), sizeof(size_t)));

    char *payload = mailbox_prepare(work->area, slots * (sizeof(struct block_slot) + room));
    for (int peer = readers.first; peer < readers.end; peer++) {
        if (peer == rank)
            continue;
        struct buffer block = block_at(send, peer);
        struct block_slot *slot = slot_for(work, payload, room, rank, peer);
        size_t bytes = slot->bytes = buffer_bytes(&block);
        if (bytes <= room)
            pack_payload(&block, 0, bytes, slot->data);
        else
            leave_over(work, true, peer, block);
    }
    mailbox_stamp(work->area, exactly(room));
}

static void read_slot(struct area_work *work, int peer)
{
    struct mailbox *mailbox = mailbox_of(work->area, peer);
    struct buffer block = block_at(&work->collective->receive, peer);
    size_t room = mailbox->amounts.most;
    const struct block_slot *slot =
        slot_for(work, mailbox_payload(mailbox), room, peer, work->area->context->rank);
    if (slot->bytes > room)
        leave_over(work, false, peer, block);
    else if (check_amount(&work->mismatch, peer, slot->bytes, buffer_bytes(&block)))
        unpack_payload(&block, 0, slot->bytes, slot->data);
}

/* Beside messages, it is copied while they are under way. */
static void move_own_block(struct area_work *work)
{
    int rank = work->area->context->rank;
    struct buffer to = block_at(&work->collective->receive, rank);
    struct buffer from = block_at(&work->collective->send, rank);
    if (work->left_over || buffer_bytes(&from) > LARGE_BLOCK) {
        leave_over(work, true, rank, from);
        leave_over(work, false, rank, to);
    } else {
        copy_own(work, to, from, buffer_bytes(&from));
    }
}

bool flat_personalized(struct area_work *work)
{
    struct area *area = work->area;
    const struct collective *collective = work->collective;
    int rank = area->context->rank;
    struct ranks readers = peers_of(collective, SCATTER), writers = peers_of(collective, GATHER);
    bool has_own_block = rank >= readers.first && rank < readers.end;
    int slots = readers.end - readers.first - has_own_block;
    if (slots && !work->has_written) {
        if (!area_has_room(area, 1))
            return false;
        work->has_written = true;
        write_slots(work, readers, slots);
    }
    if (!area_has_stamps(area, writers.first, writers.end))
        return false;
    for (int peer = writers.first; peer < writers.end; peer++)
        if (peer != rank)
            read_slot(work, peer);
    if (has_own_block && !collective->in_place)
        move_own_block(work);
    finish_rounds(work, 1, 0);
    return true;
}
