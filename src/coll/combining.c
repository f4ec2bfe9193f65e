/* The combining tree. Its leaves are the ranks, and two subtrees meet at each word `meetings`.
 *
 * The first to come to a meeting leaves its subtree's partial result there, in a cell, and is done.
 * The second combines the two and climbs on; whoever passes the top puts the result in the ring.
 * So a rank runs once however few cores there are, no word has more than two writers, and the order
 * of combining does not depend on who came first.
 *
 * Large data climbs in pieces, a round each. Two ranks that will meet start at opposite ends, so
 * each comes second to half of the pieces, and the work is shared.
 */
#include "src/coll/combining.h"

#include <string.h>

#define SMALLEST_PIECE 4096

/* In the note of a cell that climbs. */
struct label {
    uint64_t stamp;
    struct amounts amounts;
    size_t bytes; /* that the cell was taken for */
};

static struct label *label_of(shared_offset cell)
{
    return (struct label *)cell_at(cell)->note;
}

static bool never(void *unused)
{
    (void)unused;
    return false;
}

/* A cell holds items as memory does, so that operators can work on it. */
static shared_offset fill_cell(const struct buffer *items, struct label label)
{
    shared_offset cell = board_take_cell(label.bytes);
    *label_of(cell) = label;
    if (label.bytes)
        buffer_copy(&(struct buffer){cell_at(cell)->payload, items->count, items->type}, items,
                    buffer_bytes(items));
    return cell;
}

static void publish(struct board *board, uint64_t round, shared_offset cell)
{
    struct note *note = ring_note(board, round);
    struct label label = *label_of(cell);
    if (label.bytes <= NOTE_BYTES) {
        memcpy(note_prepare(board, note, label.bytes), cell_at(cell)->payload, label.bytes);
        cell_give_back(cell, label.bytes);
    } else {
        note_attach(board, note, round, cell, label.bytes);
    }
    note_stamp(board, note, round, label.amounts);
    note_wake(board, note);
}

/* `total` is the size of the whole of which this is a piece. */
static void climb(struct board *board, uint64_t round, struct buffer piece, size_t total,
                  const struct op *op)
{
    struct label label = {
        board_stamp(board, round), {total, total}, (size_t)(piece.count * piece.type->extent)};
    shared_offset held = 0; /* has the partial result, once that has left the user's buffer */
    for (int width = 1; width < board->context->size; width *= 2) {
        int ours = board->context->rank & -width, theirs = ours ^ width;
        if (theirs >= board->context->size)
            continue;
        atomic64 *meeting = &board->shared->seats[ours | width].meetings[round % RING_ROUNDS];
        if (!load_acquire(meeting)) {
            held = held ? held : fill_cell(&piece, label);
            if (compare_swap(meeting, 0, held))
                return;
        }
        shared_offset found = load_acquire(meeting);
        store_relaxed(meeting, 0);

        struct label *other = label_of(found);
        if (UNLIKELY(other->stamp != label.stamp))
            wait_until(never, NULL);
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
    publish(board, round, held);
}

void meet_on_board(struct board *board)
{
    climb(board, board->round, byte_buffer(NULL, 0), 0, NULL);
    note_await(board, ring_note(board, board->round), board->round);
}

/* Copies what this member wants of the result of items `from` to `to`. */
static int collect(struct board *board, uint64_t round, const struct reduction *reduction,
                   MPI_Count from, MPI_Count to)
{
    MPI_Count first = MAX(from, reduction->wanted_from);
    MPI_Count count = MIN(to, reduction->wanted_from + reduction->out.count) - first;
    if (!reduction->out.type || (count <= 0 && from < to))
        return MPI_SUCCESS;
    struct note *note = ring_note(board, round);
    note_await(board, note, round);
    board_all_arrived(board);
    TRY(check_amounts(note->amounts, MPI_ANY_SOURCE, buffer_bytes(&reduction->in)));

    struct buffer piece = {note_payload(note), to - from, reduction->in.type};
    struct buffer source = buffer_slice(&piece, first - from, count);
    struct buffer target = buffer_slice(&reduction->out, first - reduction->wanted_from, count);
    if (source.type->dense)
        unpack_payload(&target, 0, buffer_bytes(&source), buffer_start(&source));
    else
        buffer_copy(&target, &source, buffer_bytes(&source));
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

/* How many pieces climb before any is collected: a power of two. Few stay in the cache, but in a
 * crowded job each batch costs every rank a turn on a core. */
static int batch_pieces(const struct board *board)
{
    int pieces = 2;
    while (pieces < MOST_ROUNDS_AT_ONCE &&
           (board->shared->crowded || pieces < board->context->size))
        pieces *= 2;
    return pieces;
}

int combine_on_board(struct board *board, const struct reduction *reduction)
{
    const struct buffer *in = &reduction->in;
    size_t total = buffer_bytes(in), span = (size_t)(in->count * in->type->extent);
    int batch = 1;
    MPI_Count items = in->count; /* of a piece */
    if (span > SMALLEST_PIECE) {
        batch = batch_pieces(board);
        size_t piece_bytes = MAX(ROUND_UP(span / batch + 1, CACHE_LINE), SMALLEST_PIECE);
        items = (MPI_Count)MIN(piece_bytes, LARGEST_CELL) / in->type->extent;
    }

    int error = MPI_SUCCESS, start = reversed(board->context->rank, batch);
    MPI_Count done = 0;
    do {
        int pieces = batch == 1 ? 1 : (int)MIN(batch, (in->count - done + items - 1) / items);
        board_make_room(board, pieces);
        for (int turn = 0; turn < batch; turn++) {
            int i = turn ^ start;
            MPI_Count from = done + i * items;
            if (i < pieces)
                climb(board, board->round + i, buffer_slice(in, from, MIN(items, in->count - from)),
                      total, reduction->op);
        }
        for (int i = 0; i < pieces && !error; i++, done += items)
            error = collect(board, board->round + i, reduction, done, MIN(done + items, in->count));
        board_end_rounds(board, pieces);
    } while (done < in->count && !error);
    return error;
}
