/* Small reductions and scans through a shared area. The rest use the tree of combining.c. */
#include "src/coll/shared_memory.h"

/* In the order of collective.h. */
static void combine_operands(struct area_work *work, const struct reduction *reduction)
{
    const struct context *context = work->area->context;
    const struct buffer *out = &reduction->out;
    /* In place, a share of the result may overlap this rank's operand without being the same. */
    bool is_overwritten = work->collective->in_place && reduction->wanted_from;
    char *operands[FEW_RANKS] = {0};
    for (int peer = 0; peer < context->size; peer++) {
        struct mailbox *mailbox = mailbox_of(work->area, peer);
        bool mine = peer == context->rank;
        if (!mine && !amounts_agree(work, mailbox->amounts, peer, buffer_bytes(&reduction->in)))
            return;
        char *whole = mine && !is_overwritten ? reduction->in.base : mailbox_payload(mailbox);
        operands[peer] = address_plus(whole, reduction->wanted_from * out->type->extent);
    }
    if (!out->count)
        return;
    const struct op *op = work->collective->op;
    _Alignas(CACHE_LINE) char pairs[FEW_RANKS / 2][SMALL_REDUCTION];
    for (int left = 0; context->size > 2 && left + 1 < context->size; left += 2) {
        op_combine(op, operands[left], operands[left + 1], pairs[left / 2], out->count, out->type);
        operands[left] = pairs[left / 2];
    }
    op_combine(op, operands[0], operands[context->size > 2 ? 2 : 1], out->base, out->count,
               out->type);
}

bool flat_barrier(struct area_work *work)
{
    struct area *area = work->area;
    if (!work->has_written) {
        if (!area_has_room(area, 1))
            return false;
        work->has_written = true;
        mailbox_stamp(area, exactly(0));
    }
    if (!area_has_stamps(area, 0, area->context->size))
        return false;
    finish_rounds(work, 1, 0);
    return true;
}

/* Each rank that wants a result reads all the operands, and combines them for itself. */
bool flat_reduce(struct area_work *work)
{
    struct area *area = work->area;
    struct reduction reduction = reduction_of(work->collective);
    const struct buffer *in = &reduction.in;
    bool is_only_reader = work->collective->kind == REDUCE && reduction.out.type;
    if (!is_only_reader && !work->has_written) {
        if (!area_has_room(area, 1))
            return false;
        work->has_written = true;
        put_items(mailbox_prepare(area, (size_t)(in->count * in->type->extent)), in);
        mailbox_stamp(area, exactly(buffer_bytes(in)));
    }
    if (reduction.out.type) {
        if (!area_has_stamps(area, 0, area->context->size))
            return false;
        combine_operands(work, &reduction);
    }
    finish_rounds(work, 1, 0);
    return true;
}

/* `below` is the result of the lower ranks, or null on rank 0. `above` is where the next rank will
 * look, or null on the last. In place, `mine` is read before `out` is written. */
static void scan_piece(const struct collective *collective, const struct buffer *mine,
                       const struct buffer *out, const char *below, char *above)
{
    size_t footprint = buffer_bytes(&collective->receive.first);
    if (collective->kind == SCAN) {
        if (below)
            op_combine(collective->op, below, mine->base, out->base, mine->count, mine->type);
        if (above)
            put_items(above, below ? out : mine);
        if (!below && out->base != mine->base)
            take_items(out, mine->base, footprint);
    } else if (!below) {
        put_items(above, mine);
    } else {
        if (above)
            op_combine(collective->op, below, mine->base, above, mine->count, mine->type);
        take_items(out, below, footprint);
    }
}

/* A chain: each rank adds its operand to the result of the rank below, a piece at a time. A cell
 * has one reader here, and so passes to it as a message's does. `work->done` counts items. */
bool pipelined_scan(struct area_work *work)
{
    struct area *area = work->area;
    const struct collective *collective = work->collective;
    const struct buffer *in = &collective->send.first;
    int rank = area->context->rank;
    bool is_last = rank == area->context->size - 1;
    size_t total = buffer_bytes(in), items = piece_bytes(total) / (size_t)in->type->extent;
    do {
        if ((!is_last && !area_has_room_in_chain(area)) ||
            (rank > 0 && !mailbox_is_stamped(area, area->round, rank - 1)))
            return false;
        MPI_Count from = (MPI_Count)work->done;
        struct buffer mine = buffer_slice(in, from, MIN((MPI_Count)items, in->count - from));
        struct buffer out = buffer_slice(&collective->receive.first, from, mine.count);
        struct mailbox *below = rank > 0 ? mailbox_of(area, rank - 1) : NULL;
        struct amounts amounts = below ? below->amounts : exactly(total);
        char *above =
            is_last ? NULL : mailbox_prepare_gift(area, (size_t)(mine.count * mine.type->extent));
        if (amounts_agree(work, amounts, MPI_ANY_SOURCE, total))
            scan_piece(collective, &mine, &out, below ? mailbox_payload(below) : NULL, above);
        if (above)
            mailbox_stamp(area,
                          (struct amounts){MIN(amounts.least, total), MAX(amounts.most, total)});
        if (below && below->cell)
            cell_give_back(below->cell, load_relaxed(&cell_at(below->cell)->progress));
        finish_rounds(work, 1, items);
    } while (work->done < (size_t)in->count && !work->mismatch.found);
    return true;
}
