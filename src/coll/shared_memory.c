/* Which collectives use the shared area, and their algorithms, but for the tree of combining.c.
 *
 * A broadcast is pipelined: the root writes each piece once, into the ring, and all read it there.
 * The others are flat, with no rank passing data on. They are made of *exchanges*: every member
 * writes a mailbox of its own, and reads the others' once all are there.
 */
#include "src/coll/shared_memory.h"

#include "src/coll/algorithms.h"
#include "src/coll/combining.h"

#include <string.h>

/* Up to this size, each of a few ranks does the whole of an allreduce for itself. */
#define SMALL_REDUCTION 2048

/* Up to this size of a block, even two ranks exchange through the area. */
#define SMALL_EXCHANGE 512

static struct amounts exactly(size_t bytes)
{
    return (struct amounts){bytes, bytes};
}

static int first_error(int earlier, int later)
{
    return earlier ? earlier : later;
}

/* In pieces, so that reading overlaps with writing. */
static size_t bcast_piece(size_t total)
{
    return MIN(MAX(ROUND_UP(total / 4, 4096), 4096), LARGEST_CELL);
}

static void pipelined_bcast_write(struct area *area, const struct buffer *data)
{
    size_t total = buffer_bytes(data), done = 0;
    do {
        size_t bytes = MIN(total - done, bcast_piece(total));
        area_make_room(area, 1);
        struct mailbox *mailbox = ring_mailbox(area, area->round);
        pack_payload(data, done, bytes, mailbox_prepare(area, mailbox, bytes));
        mailbox_stamp(area, mailbox, area->round, exactly(total));
        mailbox_wake(area, mailbox);
        area_end_rounds(area, 1);
        done += bytes;
    } while (done < total);
    area_limit_lead(area);
}

/* Goes by the root's amount, to stay in step with it even if that is wrong. */
static int pipelined_bcast_read(struct area *area, const struct buffer *data, int root)
{
    size_t room = buffer_bytes(data), total, done = 0;
    do {
        struct mailbox *mailbox = ring_mailbox(area, area->round);
        mailbox_await(area, mailbox, area->round);
        total = mailbox->amounts.most;
        size_t bytes = MIN(total - done, bcast_piece(total));
        if (done < room)
            unpack_payload(data, done, MIN(bytes, room - done), mailbox_payload(mailbox));
        area_end_rounds(area, 1);
        done += bytes;
    } while (done < total);
    return check_amounts(exactly(total), root, room);
}

/* Each member uses its two mailboxes in turn. Two are enough: whoever starts an exchange has seen
 * all the others start the last one, so they have read the one before. */
static struct mailbox *mailbox_of(const struct area *area, int rank)
{
    return &area->shared->members[rank].mailboxes[area->exchanges % 2];
}

/* Gives room for this member's payload. */
static char *exchange_begin(struct area *area, size_t bytes)
{
    area_make_room(area, 1);
    area->exchanges++;
    return mailbox_prepare(area, mailbox_of(area, area->context->rank), bytes);
}

/* Afterwards, read the others' mailboxes and end the round. */
static void exchange_mailboxes(struct area *area, size_t amount)
{
    const struct context *context = area->context;
    struct mailbox *mine = mailbox_of(area, context->rank);
    mailbox_stamp(area, mine, area->round, exactly(amount));
    if (context->size > FEW_RANKS) {
        combining_tree_barrier(area);
    } else {
        for (int peer = 0; peer < context->size; peer++)
            if (peer != context->rank)
                mailbox_await(area, mailbox_of(area, peer), area->round);
        /* The wake is put off until now, since its fence would have held up our reads. That is safe
         * because a rank makes a fence before it sleeps (doorbell_grow_drowsy). So the last rank to
         * stamp sees all the stamps, never sleeps, and gets here to wake the others. */
        mailbox_wake(area, mine);
    }
    area_all_arrived(area);
}

static int barrier(struct area *area)
{
    exchange_begin(area, 0);
    exchange_mailboxes(area, 0);
    area_end_rounds(area, 1);
    return MPI_SUCCESS;
}

/* Every rank reads all the operands, and combines them in the order of collective.h. */
static int flat_allreduce(struct area *area, const struct reduction *reduction)
{
    const struct buffer *in = &reduction->in;
    int size = area->context->size, error = MPI_SUCCESS;
    size_t bytes = buffer_bytes(in);
    char *payload = exchange_begin(area, (size_t)(in->count * in->type->extent));
    buffer_copy(&(struct buffer){payload, in->count, in->type}, in, bytes);
    exchange_mailboxes(area, bytes);

    char *operands[FEW_RANKS] = {0};
    for (int peer = 0; peer < size && !error; peer++) {
        struct mailbox *mailbox = mailbox_of(area, peer);
        bool mine = peer == area->context->rank;
        operands[peer] = mine ? in->base : mailbox_payload(mailbox);
        error = mine ? MPI_SUCCESS : check_amounts(mailbox->amounts, peer, bytes);
    }
    _Alignas(CACHE_LINE) char pairs[FEW_RANKS / 2][SMALL_REDUCTION];
    if (!error && bytes) {
        for (int left = 0; size > 2 && left + 1 < size; left += 2) {
            op_combine(reduction->op, operands[left], operands[left + 1], pairs[left / 2],
                       in->count, in->type);
            operands[left] = pairs[left / 2];
        }
        op_combine(reduction->op, operands[0], operands[size > 2 ? 2 : 1], reduction->out.base,
                   in->count, in->type);
    }
    area_end_rounds(area, 1);
    return error;
}

static int reduce(struct area *area, const struct collective *collective)
{
    int rank = area->context->rank, size = area->context->size;
    struct reduction reduction = {block_at(&collective->send, 0), collective->receive.first,
                                  .op = collective->op};
    struct buffer *in = &reduction.in;
    /* Only then do all ranks lay their items out alike. */
    if (!in->type->predefined)
        return USE_MESSAGES;
    for (int peer = 1; collective->kind == REDUCE_SCATTER && peer < size; peer++) {
        if (peer == rank)
            reduction.wanted_from = in->count;
        in->count += block_at(&collective->send, peer).count;
    }
    if (size > FEW_RANKS || in->count * in->type->extent > SMALL_REDUCTION)
        return combining_tree_reduce(area, &reduction);
    return collective->kind == ALLREDUCE ? flat_allreduce(area, &reduction) : USE_MESSAGES;
}

/* Unpacks from byte `from` on what a peer has left `offset` bytes into its mailbox. */
static int read_block(const struct area *area, int peer, size_t offset, struct buffer block,
                      size_t from, size_t most)
{
    struct mailbox *mailbox = mailbox_of(area, peer);
    size_t bytes = buffer_bytes(&block);
    TRY(check_amounts(mailbox->amounts, peer, bytes));
    if (from < bytes)
        unpack_payload(&block, from, MIN(bytes - from, most), mailbox_payload(mailbox) + offset);
    return MPI_SUCCESS;
}

static int copy_own_block(struct buffer to, struct buffer from)
{
    TRY(check_amounts(exactly(buffer_bytes(&from)), MPI_PROC_NULL, buffer_bytes(&to)));
    if (to.base != from.base || to.type != from.type)
        buffer_copy(&to, &from, buffer_bytes(&to));
    return MPI_SUCCESS;
}

/* Each round carries the next piece of every block. */
static int flat_allgather(struct area *area, const struct buffer *mine, const struct blocks *all)
{
    int rank = area->context->rank, size = area->context->size, error = MPI_SUCCESS;
    size_t amount = buffer_bytes(mine), largest = 0, done = 0;
    for (int peer = 0; peer < (all->list ? size : 1); peer++)
        largest = MAX(largest, block_bytes(all, peer));
    do {
        size_t bytes = done < amount ? MIN(amount - done, LARGEST_CELL) : 0;
        char *payload = exchange_begin(area, bytes);
        if (bytes)
            pack_payload(mine, done, bytes, payload);
        exchange_mailboxes(area, amount);
        for (int peer = 0; peer < size && !error; peer++)
            if (peer != rank)
                error = read_block(area, peer, 0, block_at(all, peer), done, LARGEST_CELL);
        area_end_rounds(area, 1);
        done += LARGEST_CELL;
    } while (done < largest);
    return first_error(error, copy_own_block(block_at(all, rank), *mine));
}

/* In turn t, the ranks that add up to t + 1 swap blocks, which also works in place. */
static int partner(const struct context *context, int turn)
{
    int peer = turn + 1 - context->rank;
    return peer < 0 ? peer + context->size : peer < context->size ? peer : 0;
}

/* Each round carries the blocks of as many turns as fit in a cell. */
static int flat_alltoall(struct area *area, const struct blocks *send, const struct blocks *receive)
{
    const struct context *context = area->context;
    int rank = context->rank, turns = context->size == 2 ? 1 : context->size, error = MPI_SUCCESS;
    size_t bytes = block_bytes(send, 0);
    if (bytes > LARGEST_CELL)
        return USE_MESSAGES;
    int most = bytes * turns <= LARGEST_CELL ? turns : (int)(LARGEST_CELL / bytes);
    for (int first = 0; first < turns; first += most) {
        int count = MIN(most, turns - first);
        char *payload = exchange_begin(area, count * bytes);
        for (int i = 0; i < count; i++) {
            int peer = partner(context, first + i);
            struct buffer block = block_at(send, peer);
            if (peer != rank)
                pack_payload(&block, 0, bytes, payload + i * bytes);
        }
        exchange_mailboxes(area, bytes);
        if (!error)
            error = check_amounts(exactly(bytes), MPI_PROC_NULL, block_bytes(receive, 0));
        for (int i = 0; i < count && !error; i++) {
            int peer = partner(context, first + i);
            if (peer != rank)
                error = read_block(area, peer, i * bytes, block_at(receive, peer), 0, bytes);
        }
        area_end_rounds(area, 1);
    }
    return error ? error : copy_own_block(block_at(receive, rank), block_at(send, rank));
}

/* A member's mailbox lists where its blocks are. Those that do not fit follow as messages. */
struct listing {
    uint64_t bytes : 48;
    uint64_t offset : 16; /* 0 for a message */
};

static int flat_alltoallv(struct area *area, const struct collective *collective, int tag)
{
    const struct context *context = area->context;
    size_t used = context->size * sizeof(struct listing);
    if (context->size <= FEW_RANKS || used > LARGEST_CELL / 2 || collective->in_place)
        return USE_MESSAGES;
    char *payload = exchange_begin(area, LARGEST_CELL);
    struct listing *listings = (struct listing *)payload;
    for (int turn = 0; turn < context->size; turn++) {
        int peer = partner(context, turn);
        struct buffer block = block_at(&collective->send, peer);
        size_t bytes = peer == context->rank ? 0 : buffer_bytes(&block);
        bool fits = used + bytes < LARGEST_CELL;
        listings[peer] = (struct listing){bytes, fits ? used : 0};
        if (fits) {
            pack_payload(&block, 0, bytes, payload + used);
            used += bytes;
        }
    }
    exchange_mailboxes(area, 0);

    struct schedule schedule;
    schedule_init(&schedule, tag, false);
    for (int turn = 0; turn < context->size; turn++) {
        int peer = partner(context, turn);
        struct buffer send = block_at(&collective->send, peer);
        struct buffer receive = block_at(&collective->receive, peer);
        const char *theirs = mailbox_payload(mailbox_of(area, peer));
        struct listing listing = ((const struct listing *)theirs)[context->rank];
        if (!listings[peer].offset)
            schedule_send(&schedule, send, peer, context);
        if (!listing.offset)
            schedule_receive(&schedule, receive, peer, context);
        else if (peer == context->rank)
            schedule_copy(&schedule, receive, send);
        else
            schedule_copy(&schedule, receive, byte_buffer(theirs + listing.offset, listing.bytes));
        if ((turn + 1) % PEERS_PER_ROUND == 0)
            schedule_wait(&schedule);
    }
    schedule_wait(&schedule);
    area_end_rounds(area, 1);
    return schedule_end(&schedule);
}

/* An area costs a broadcast and some memory, which many communicators would never repay. So rank 0
 * thinks it over each time that the team's count of collectives has doubled, and asks for more
 * proof the more areas it has. */
static COLD void consider_area(struct team *team, int tag)
{
    shared_offset offset = 0;
    if (team->context.rank == 0 && team->blocking_runs >= areas_joined / 16)
        offset = area_create(team->context.size);
    struct schedule schedule;
    schedule_init(&schedule, tag, false);
    plan_bcast(&schedule, team, byte_buffer(&offset, sizeof offset), 0);
    if (schedule_end(&schedule) == MPI_SUCCESS && offset)
        team->area = area_join(offset, &team->context);
}

static bool has_area(struct team *team, int tag)
{
    if (LIKELY(team->area) || team->local || team->context.size == 1)
        return team->area;
    uint32_t runs = ++team->blocking_runs, first_chance = team->context.size > 16 ? 1 : 4;
    if (runs >= first_chance && (runs & (runs - 1)) == 0)
        consider_area(team, tag);
    return team->area;
}

/* Between two ranks, a message hands its cell over, which is quicker than retiring and reclaiming
 * it. A broadcast does not choose by size: a wrong count must not send the two ranks different
 * ways. */
static bool is_just_a_message(const struct collective *collective)
{
    if (collective->team->context.size != 2 || collective->internal)
        return false;
    if (collective->kind == ALLGATHER || collective->kind == ALLTOALL)
        return block_bytes(&collective->receive, 0) > SMALL_EXCHANGE;
    return collective->kind == BCAST;
}

int shared_memory_run(const struct collective *collective, int tag)
{
    const unsigned messages_only = 1 << GATHER | 1 << SCATTER | 1 << NEIGHBOR_ALLGATHER |
                                   1 << NEIGHBOR_ALLTOALL | 1 << SCAN | 1 << EXSCAN;
    if (messages_only >> collective->kind & 1 || policies.collectives_as_messages ||
        is_just_a_message(collective) || !has_area(collective->team, tag))
        return USE_MESSAGES;
    struct area *area = collective->team->area;
    area->operation = (uint32_t)collective->root << IDENTITY_BITS | collective_identity(collective);

    const struct blocks *send = &collective->send, *receive = &collective->receive;
    switch (collective->kind) {
    case BARRIER:
        return barrier(area);
    case BCAST:
    case LEADER_BCAST:
        if (collective->root != area->context->rank)
            return pipelined_bcast_read(area, &receive->first, collective->root);
        pipelined_bcast_write(area, &receive->first);
        return MPI_SUCCESS;
    case ALLGATHER:
        return flat_allgather(area, &send->first, receive);
    case ALLTOALL:
        return flat_alltoall(area, collective->in_place ? receive : send, receive);
    case ALLTOALLV:
        return flat_alltoallv(area, collective, tag);
    default:
        return reduce(area, collective);
    }
}
