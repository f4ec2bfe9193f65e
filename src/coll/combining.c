/* A software combining tree. Its leaves are the ranks. Each inner node is one word, in the `nodes`
 * of the first rank of its right subtree.
 *
 * The first rank to arrive at a node leaves its subtree's partial result there, in a cell, and is
 * done. The second combines the two and goes on to the parent. The one that comes second to the
 * root publishes the result. So a rank runs once however few cores there are, no word has
 * more than two writers, and the order of combining does not depend on who came first.
 *
 * Large data is pipelined in pieces, a round each. The two sides of a node take the pieces in
 * different orders, so each comes second with half of them, and the work is shared.
 */
#include "src/coll/shared_memory.h"

#include <string.h>

/* Describes the partial result in a cell, and lies where a message would have its note. */
struct cell_label {
    uint64_t stamp;
    struct amounts amounts;
    size_t bytes; /* that the cell was taken for */
};

static struct cell_label *label_of(shared_offset cell)
{
    return (struct cell_label *)&cell_at(cell)->note;
}

static shared_offset fill_cell(const struct area *area, const struct buffer *items,
                               struct cell_label label)
{
    shared_offset cell = area_take_cell(area, label.bytes, area->context->rank);
    *label_of(cell) = label;
    put_items(cell_at(cell)->payload, items);
    return cell;
}

/* Of two members, the one that filled a cell reads it last, and so can best fill it again. */
static bool filler_keeps_cell(const struct area *area, struct cell_label label)
{
    return area->context->size == 2 && label.bytes > MAILBOX_BYTES;
}

static void publish(struct area *area, uint64_t round, shared_offset cell)
{
    struct mailbox *mailbox = mailbox_in(area, round, RESULTS);
    struct cell_label label = *label_of(cell);
    if (label.bytes <= MAILBOX_BYTES) {
        mailbox->cell = 0;
        memcpy(mailbox->payload, cell_at(cell)->payload, label.bytes);
        cell_give_back(cell, label.bytes);
    } else {
        mailbox->cell = cell;
        if (!filler_keeps_cell(area, label))
            area_retire_cell(area, round, cell, label.bytes);
    }
    mailbox_stamp_result(area, round, label.amounts);
}

/* `total` is the size of the whole of which this is a piece. Gives the cell with the result to
 * whoever comes second to the root, and 0 to the others. */
static shared_offset combine_upward(struct area_work *work, uint64_t round, struct buffer piece,
                                    size_t total)
{
    struct area *area = work->area;
    struct cell_label label = {
        area_stamp(area, round), {total, total}, (size_t)(piece.count * piece.type->extent)};
    shared_offset held = 0; /* has the partial result, once that has left the user's buffer */
    for (int width = 1; width < area->context->size; width *= 2) {
        int ours = area->context->rank & -width, theirs = ours ^ width;
        if (theirs >= area->context->size)
            continue;
        atomic64 *node = &area->shared->members[ours | width].nodes[round % RING_ROUNDS];
        if (!load_acquire(node)) {
            held = held ? held : fill_cell(area, &piece, label);
            /* Puts the cell's contents before its offset. Pairs with the other side's acquire,
             * below. */
            if (compare_swap(node, 0, held)) {
                if (filler_keeps_cell(area, label))
                    area_retire_cell(area, round, held, label.bytes);
                return 0;
            }
        }
        shared_offset found = load_acquire(node);
        store_relaxed(node, 0); /* area_end_rounds puts this before the node's next use */

        struct cell_label *other = label_of(found);
        if (UNLIKELY(other->stamp != label.stamp)) {
            work->has_met_stranger = true;
            return 0;
        }
        label.amounts.least = MIN(label.amounts.least, other->amounts.least);
        label.amounts.most = MAX(label.amounts.most, other->amounts.most);
        char *result = cell_at(found)->payload;
        if (UNLIKELY(label.amounts.least != label.amounts.most || other->bytes != label.bytes))
            other->amounts = label.amounts;
        else if (piece.count)
            op_combine(work->collective->op, ours < theirs ? piece.base : result,
                       ours < theirs ? result : piece.base, result, piece.count, piece.type);
        if (held)
            cell_give_back(held, label_of(held)->bytes);
        held = found;
        piece.base = result;
    }
    return held;
}

/* The items of the whole that go up the tree together. */
struct item_range {
    MPI_Count from, count;
};

static struct item_range wanted_part(const struct reduction *reduction, struct item_range piece)
{
    MPI_Count first = MAX(piece.from, reduction->wanted_from);
    MPI_Count end = MIN(piece.from + piece.count, reduction->wanted_from + reduction->out.count);
    return (struct item_range){first, reduction->out.type ? MAX(end - first, 0) : 0};
}

static void take_result(const struct reduction *reduction, struct item_range piece, char *result)
{
    struct item_range part = wanted_part(reduction, piece);
    if (!part.count)
        return;
    struct buffer target =
        buffer_slice(&reduction->out, part.from - reduction->wanted_from, part.count);
    take_items(&target, result + (part.from - piece.from) * target.type->extent,
               buffer_bytes(&reduction->out));
}

/* True if this member came second to the root, and has its copy of the result already. It takes
 * that before it publishes, so that the lines can then move on to their readers whole. */
static bool contribute(struct area_work *work, uint64_t round, const struct reduction *reduction,
                       struct item_range piece)
{
    struct area *area = work->area;
    shared_offset result =
        combine_upward(work, round, buffer_slice(&reduction->in, piece.from, piece.count),
                       buffer_bytes(&reduction->in));
    if (!result)
        return false;
    struct amounts amounts = label_of(result)->amounts;
    /* In place, a result that moves down would overwrite pieces that have not gone up yet. */
    bool takes = amounts.least == amounts.most && reduction->wanted_from == 0;
    if (takes)
        take_result(reduction, piece, cell_at(result)->payload);
    publish(area, round, result);
    area_all_arrived(area);
    return takes;
}

/* False while the result is wanted and not there. */
static bool collect(struct area_work *work, uint64_t round, const struct reduction *reduction,
                    struct item_range piece)
{
    struct area *area = work->area;
    if (!reduction->out.type || (piece.count && !wanted_part(reduction, piece).count))
        return true;
    if (!mailbox_is_stamped(area, round, RESULTS))
        return false;
    area_all_arrived(area);
    struct mailbox *mailbox = mailbox_in(area, round, RESULTS);
    if (amounts_agree(work, mailbox->amounts, MPI_ANY_SOURCE, buffer_bytes(&reduction->in)))
        take_result(reduction, piece, mailbox_payload(mailbox));
    return true;
}

/* The low bits of a rank, backwards, as a number below `limit`, which is a power of two. */
static int reversed(int rank, int limit)
{
    int result = 0;
    for (limit /= 2; limit; limit /= 2, rank /= 2)
        result += rank % 2 * limit;
    return result;
}

/* How many pieces go up before any is collected: a power of two. Few stay in the cache, but in a
 * crowded job each batch costs every rank a turn on a core. */
static int batch_pieces(const struct area *area)
{
    int pieces = 4;
    while (pieces < MOST_ROUNDS_AT_ONCE && (area->shared->crowded || pieces < area->context->size))
        pieces *= 2;
    return pieces;
}

static struct item_range piece_at(const struct buffer *whole, size_t from, MPI_Count items)
{
    return (struct item_range){(MPI_Count)from, MIN(items, whole->count - (MPI_Count)from)};
}

/* `work->done` counts items here. */
bool combining_tree_reduce(struct area_work *work)
{
    struct area *area = work->area;
    struct reduction reduction = reduction_of(work->collective);
    const struct buffer *in = &reduction.in;
    size_t span = (size_t)(in->count * in->type->extent);
    int batch = 1;
    MPI_Count items = in->count; /* of a piece */
    /* Pieces share the work among cores. A crowded job has none to spare, and small pieces would
     * only use up its ring. */
    size_t smallest = area->shared->crowded ? LARGE_CELL : SMALLEST_ROUND;
    if (span > smallest) {
        batch = batch_pieces(area);
        size_t bytes = MAX(ROUND_UP(span / batch + 1, CACHE_LINE), smallest);
        items = (MPI_Count)MIN(bytes, LARGE_CELL) / in->type->extent;
        ASSERT(items > 0); /* no predefined type is larger than a piece */
    }

    do {
        MPI_Count left = in->count - (MPI_Count)work->done;
        int pieces = batch == 1 ? 1 : (int)MIN(batch, (left + items - 1) / items);
        if (!work->has_written) {
            if (!area_has_room(area, pieces))
                return false;
            work->has_written = true;
            for (int turn = 0, start = reversed(area->context->rank, batch); turn < batch; turn++) {
                int i = turn ^ start;
                if (i < pieces && !contribute(work, area->round + i, &reduction,
                                              piece_at(in, work->done + i * items, items)))
                    work->uncollected |= 1U << i;
            }
        }
        if (UNLIKELY(work->has_met_stranger))
            return area_pause_for_ever(area);
        for (; work->uncollected && !work->mismatch.found;
             work->uncollected &= work->uncollected - 1) {
            int i = __builtin_ctz(work->uncollected);
            if (!collect(work, area->round + i, &reduction,
                         piece_at(in, work->done + i * items, items)))
                return false;
        }
        finish_rounds(work, pieces, (size_t)(pieces * items));
    } while (work->done < (size_t)in->count && !work->mismatch.found);
    return true;
}
