/* A software combining tree. Its leaves are the ranks. Each inner node is one word, in the `nodes`
 * of the first rank of its right subtree.
 *
 * The first rank to arrive at a node leaves its subtree's partial result there, in a cell, and is
 * done. The second combines the two and goes on to the parent. The one that comes second to the
 * root puts the result in the ring. So a rank runs once however few cores there are, no word has
 * more than two writers, and the order of combining does not depend on who came first.
 *
 * Large data is pipelined in pieces, a round each. The two sides of a node take the pieces in
 * different orders, so each comes second with half of them, and the work is shared.
 */
#include "src/coll/combining.h"

#include <string.h>

#define SMALLEST_PIECE 4096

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

/* A cell holds items as memory does, so that operators can work on it. */
static shared_offset fill_cell(const struct buffer *items, struct cell_label label)
{
    shared_offset cell = area_take_cell(label.bytes);
    *label_of(cell) = label;
    if (items->type->dense)
        RUN_ASIDE(label.bytes, pack_payload(items, 0, buffer_bytes(items), cell_at(cell)->payload));
    else
        buffer_copy(&(struct buffer){cell_at(cell)->payload, items->count, items->type}, items,
                    buffer_bytes(items));
    return cell;
}

/* Of two members, the one that filled a cell reads it last, and so can best fill it again. */
static bool filler_keeps_cell(const struct area *area, struct cell_label label)
{
    return area->context->size == 2 && label.bytes > MAILBOX_BYTES;
}

static void publish(struct area *area, uint64_t round, shared_offset cell)
{
    struct mailbox *mailbox = ring_mailbox(area, round);
    struct cell_label label = *label_of(cell);
    if (label.bytes <= MAILBOX_BYTES) {
        memcpy(mailbox_prepare(area, mailbox, label.bytes), cell_at(cell)->payload, label.bytes);
        cell_give_back(cell, label.bytes);
    } else {
        mailbox->cell = cell;
        if (!filler_keeps_cell(area, label))
            area_retire_cell(area, round, cell, label.bytes);
    }
    mailbox_stamp(area, mailbox, round, label.amounts);
    mailbox_wake(area, mailbox);
}

/* `total` is the size of the whole of which this is a piece. Gives the cell with the result to
 * whoever comes second to the root, and 0 to the others. */
static shared_offset combine_upward(struct area *area, uint64_t round, struct buffer piece,
                                    size_t total, const struct op *op)
{
    struct cell_label label = {
        area_stamp(area, round), {total, total}, (size_t)(piece.count * piece.type->extent)};
    shared_offset held = 0; /* has the partial result, once that has left the user's buffer */
    for (int width = 1; width < area->context->size; width *= 2) {
        int ours = area->context->rank & -width, theirs = ours ^ width;
        if (theirs >= area->context->size)
            continue;
        atomic64 *node = &area->shared->members[ours | width].nodes[round % RING_ROUNDS];
        if (!load_acquire(node)) {
            held = held ? held : fill_cell(&piece, label);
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
        /* The other side is in another operation. Sleep, so that the job sees the deadlock. */
        if (UNLIKELY(other->stamp != label.stamp))
            wait_until(WAIT_OTHER, never, NULL);
        label.amounts.least = MIN(label.amounts.least, other->amounts.least);
        label.amounts.most = MAX(label.amounts.most, other->amounts.most);
        char *result = cell_at(found)->payload;
        if (UNLIKELY(label.amounts.least != label.amounts.most || other->bytes != label.bytes))
            other->amounts = label.amounts;
        else if (piece.count)
            op_combine(op, ours < theirs ? piece.base : result, ours < theirs ? result : piece.base,
                       result, piece.count, piece.type);
        if (held)
            cell_give_back(held, label_of(held)->bytes);
        held = found;
        piece.base = result;
    }
    return held;
}

void combining_tree_barrier(struct area *area)
{
    shared_offset result = combine_upward(area, area->round, byte_buffer(NULL, 0), 0, NULL);
    if (result)
        publish(area, area->round, result);
    mailbox_await(area, ring_mailbox(area, area->round), area->round);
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
    struct buffer whole = {result, piece.count, reduction->in.type};
    struct buffer source = buffer_slice(&whole, part.from - piece.from, part.count);
    struct buffer target =
        buffer_slice(&reduction->out, part.from - reduction->wanted_from, part.count);
    size_t bytes = buffer_bytes(&source);
    if (source.type->dense)
        RUN_ASIDE(bytes, unpack_payload(&target, 0, bytes, buffer_start(&source)));
    else
        buffer_copy(&target, &source, bytes);
}

/* True if this member came second to the root, and has its copy of the result already. It takes
 * that before it publishes, so that the lines can then move on to their readers whole. */
static bool contribute(struct area *area, uint64_t round, const struct reduction *reduction,
                       struct item_range piece)
{
    shared_offset result =
        combine_upward(area, round, buffer_slice(&reduction->in, piece.from, piece.count),
                       buffer_bytes(&reduction->in), reduction->op);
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

static int collect(struct area *area, uint64_t round, const struct reduction *reduction,
                   struct item_range piece)
{
    if (!reduction->out.type || (piece.count && !wanted_part(reduction, piece).count))
        return MPI_SUCCESS;
    struct mailbox *mailbox = ring_mailbox(area, round);
    mailbox_await(area, mailbox, round);
    area_all_arrived(area);
    TRY(check_amounts(mailbox->amounts, MPI_ANY_SOURCE, buffer_bytes(&reduction->in)));
    take_result(reduction, piece, mailbox_payload(mailbox));
    return MPI_SUCCESS;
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

int combining_tree_reduce(struct area *area, const struct reduction *reduction)
{
    const struct buffer *in = &reduction->in;
    size_t span = (size_t)(in->count * in->type->extent);
    int batch = 1;
    MPI_Count items = in->count; /* of a piece */
    if (span > SMALLEST_PIECE) {
        batch = batch_pieces(area);
        size_t piece_bytes = MAX(ROUND_UP(span / batch + 1, CACHE_LINE), SMALLEST_PIECE);
        items = (MPI_Count)MIN(piece_bytes, LARGEST_CELL) / in->type->extent;
        ASSERT(items > 0); /* no predefined type is larger than a piece */
    }

    int error = MPI_SUCCESS, start = reversed(area->context->rank, batch);
    MPI_Count done = 0;
    do {
        int pieces = batch == 1 ? 1 : (int)MIN(batch, (in->count - done + items - 1) / items);
        area_make_room(area, pieces);
        struct item_range ranges[MOST_ROUNDS_AT_ONCE];
        bool has_result[MOST_ROUNDS_AT_ONCE] = {false};
        for (int i = 0; i < pieces; done += ranges[i++].count)
            ranges[i] = (struct item_range){done, MIN(items, in->count - done)};
        for (int turn = 0; turn < batch; turn++) {
            int i = turn ^ start;
            if (i < pieces)
                has_result[i] = contribute(area, area->round + i, reduction, ranges[i]);
        }
        for (int i = 0; i < pieces && !error; i++)
            if (!has_result[i])
                error = collect(area, area->round + i, reduction, ranges[i]);
        area_end_rounds(area, pieces);
    } while (done < in->count && !error);
    return error;
}
