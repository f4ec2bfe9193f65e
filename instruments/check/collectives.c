/* --check of collectives. Each rank that begins one leaves a claim in shared memory, of what it
 * calls and with which arguments, and compares it with those that are there already. The last one
 * clears them away. So the second rank to arrive finds a mismatch, and nobody waits for anybody. */
#include "instruments/check/buffers.h"
#include "instruments/check/check.h"
#include "instruments/check/contents.h"
#include "instruments/check/footprint.h"
#include "instruments/report/fatal.h"
#include "instruments/report/finding.h"
#include "src/coll/collective.h"

#include <string.h>

#define BUCKETS 1024
#define NO_ROOT (-1)
#define OWN_OP MPI_OP_NULL /* other handles mean nothing to another rank */

struct bucket {
    atomic64 lock;
    shared_offset first;
};

struct occasion {
    uint64_t context, number;
    int64_t first_process;
};

struct claim {
    shared_offset next;
    struct occasion occasion;
    call_site site;
    int process, rank;
    int group;        /* its first process */
    int root_process; /* or NO_ROOT, if it has none or this rank cannot know it */
    int root, kind;
    bool internal, is_inter;
    bool is_exempt; /* from waiting for all ranks; the first to arrive decides for the rest */
    struct phrase call;
    MPI_Op op;           /* null if it has none; OWN_OP unless it is predefined */
    int sends, receives; /* how many of `blocks` each side has: none, one for all, or one each */
    struct contents blocks[];
};

static size_t size_of(const struct claim *claim)
{
    return sizeof *claim + (size_t)(claim->sends + claim->receives) * sizeof *claim->blocks;
}

/* ---- This rank's own arguments ---- */

static bool has_root(int kind)
{
    return kind == BCAST || kind == GATHER || kind == SCATTER || kind == REDUCE;
}

static int count_blocks(const struct collective *collective, bool receiving)
{
    const struct blocks *side = receiving ? &collective->receive : &collective->send;
    const struct team *team = collective->team;
    int kind = collective->kind;
    if (!side->list && !side->first.type)
        return 0;
    if (is_neighborly(kind))
        return receiving ? collective->neighbors->source_count
                         : collective->neighbors->destination_count;
    if (kind == REDUCE_SCATTER && !receiving)
        return (team->local ? team->local : team)->context.size;
    bool one_each = kind == ALLTOALL || kind == ALLTOALLV ||
                    (receiving ? kind == GATHER || kind == ALLGATHER : kind == SCATTER);
    return one_each ? team->context.size : 1;
}

static void use_side(const struct collective *collective, bool receiving, bool writes)
{
    const struct blocks *side = receiving ? &collective->receive : &collective->send;
    int count = count_blocks(collective, receiving);
    if (is_neighborly(collective->kind) || side->list) {
        const int *ranks = !is_neighborly(collective->kind) ? NULL
                           : receiving                      ? collective->neighbors->sources
                                                            : collective->neighbors->destinations;
        for (int i = 0; i < count; i++) {
            struct buffer block = block_at(side, i);
            if (!ranks || ranks[i] != MPI_PROC_NULL)
                buffers_use(&block, writes);
        }
    } else if (count) {
        buffers_use(&(struct buffer){side->first.base, side->first.count * count, side->first.type},
                    writes);
    }
}

/* The standard only says that this should not happen, and it works everywhere. */
static void check_shares(const struct collective *collective)
{
    struct footprint shares = {0};
    for (int i = 0; i < count_blocks(collective, false); i++) {
        struct buffer share = block_at(&collective->send, i);
        footprint_add(&shares, &share);
    }
    bool overlap = footprint_overlaps_itself(&shares);
    footprint_clear(&shares);
    if (!overlap)
        return;
    struct finding *finding =
        finding_new("overlapping shares", "in %s, %s sends some of its buffer more than once",
                    site_info(current_site())->name, own_name().text);
    finding_mention_this_call(finding, "");
    APPEND(finding->explanation, "The standard says that a scatter should read no location twice. "
                                 "It works all the same, so shares with a halo get their data.");
    APPEND(finding->advice, "If the shares are meant to be apart, check the %s.",
           collective->send.list ? "displacements and counts" : "datatype's extent");
    finding_warn(finding);
}

static void check_buffers(const struct collective *collective)
{
    int kind = collective->kind;
    const union argument *in_place =
        argument_named(this_thread.call, kind == SCATTER ? NAMED_RECVBUF : NAMED_SENDBUF);
    bool is_in_place = in_place && in_place->pointer == MPI_IN_PLACE;
    bool at_root = team_has_root_here(collective->team, collective->root);
    if (!is_in_place || kind == SCATTER)
        use_side(collective, false, false);
    if (!(is_in_place && kind == SCATTER) &&
        !(kind == EXSCAN && collective->team->context.rank == 0))
        use_side(collective, true, !(kind == BCAST && at_root));
    buffers_check();
    if (kind == SCATTER)
        check_shares(collective);
}

static void fill_blocks(struct contents *contents, int count, const struct blocks *side)
{
    for (int i = 0; i < count; i++) {
        struct buffer block = block_at(side, i);
        contents[i] = contents_of(block.type, buffer_bytes(&block));
    }
}

static shared_offset make_claim(const struct collective *collective, struct comm *comm)
{
    int kind = collective->kind, root = collective->root;
    const struct blocks *send = &collective->send, *receive = &collective->receive;
    struct claim claim = {.occasion = {comm->context.id, ++comm->team.note, first_process_of(comm)},
                          .site = current_site(),
                          .process = self->index,
                          .rank = comm->context.rank,
                          .group = comm->group->processes[0],
                          .root_process = NO_ROOT,
                          .root = root,
                          .kind = kind,
                          .internal = collective->internal,
                          .is_inter = comm->remote,
                          .is_exempt = site_is_exempt(current_site()),
                          .call = describe_call(this_thread.call)};
    if (has_root(kind) && root != MPI_PROC_NULL)
        claim.root_process = root == MPI_ROOT ? self->index : comm->context.processes[root];
    if (kind >= REDUCE && kind <= EXSCAN && collective->op)
        claim.op =
            object_is_predefined(&collective->op->object) ? collective->op->object.handle : OWN_OP;
    /* The messages between neighbours are checked one by one. */
    if (!collective->internal && !is_neighborly(kind) &&
        !(kind == REDUCE_SCATTER && comm->remote)) {
        claim.sends = count_blocks(collective, false);
        claim.receives = count_blocks(collective, true);
        if (kind == BCAST || (collective->in_place && kind <= ALLTOALLV)) {
            send = receive;
            claim.sends = claim.receives;
        } else if (kind == EXSCAN) {
            receive = send;
        }
        claim.sends = send->list ? claim.sends : MIN(claim.sends, 1);
        claim.receives = receive->list ? claim.receives : MIN(claim.receives, 1);
    }
    shared_offset block = shared_allocate_or_die(size_of(&claim));
    struct claim *kept = memcpy(shared_at(block), &claim, sizeof claim);
    fill_blocks(kept->blocks, claim.sends, send);
    fill_blocks(kept->blocks + claim.sends, claim.receives, receive);
    return block;
}

/* ---- Comparing. Each function gives a finding, or null. ---- */

static const char *name_of(const struct claim *claim)
{
    return call_table[site_info(claim->site)->base_id].name;
}

static const char *name_of_op(const struct claim *claim)
{
    return claim->op == OWN_OP ? "an operator of its own"
                               : object_label(object_find(claim->op, KIND_OP));
}

static struct finding *compare_calls(const struct claim *first, const struct claim *second)
{
    /* MPI_Comm_accept meets MPI_Comm_connect, and MPI_Init meets MPI_Comm_spawn. */
    bool may_differ =
        first->internal && second->internal &&
        (first->group != second->group || !(site_info(first->site)->flags & CALL_COLLECTIVE));
    if (may_differ || site_base_id(first->site) == site_base_id(second->site))
        return NULL;
    struct finding *finding =
        finding_new("collective mismatch", "%s calls %s at the point where %s calls %s",
                    process_name(first->process).text, name_of(first),
                    process_name(second->process).text, name_of(second));
    APPEND(finding->advice,
           "All ranks of a communicator must make the same collective calls, in the "
           "same order. Look for an if or a loop that depends on the rank.");
    return finding;
}

static struct finding *compare_arguments(const struct claim *first, const struct claim *second)
{
    struct finding *finding = NULL;
    if (first->root_process != second->root_process && first->root_process != NO_ROOT &&
        second->root_process != NO_ROOT) {
        finding = finding_new("collective mismatch", "%s calls %s with %s, but %s with %s",
                              process_name(first->process).text, name_of(first),
                              describe_root(first->root).text, process_name(second->process).text,
                              describe_root(second->root).text);
        APPEND(finding->advice, "Every rank must name the same root.");
    } else if (first->op && second->op && first->op != second->op) {
        finding = finding_new("collective mismatch", "%s calls %s with %s, but %s with %s",
                              process_name(first->process).text, name_of(first), name_of_op(first),
                              process_name(second->process).text, name_of_op(second));
        APPEND(finding->advice, "Every rank must pass the same operator.");
    }
    if (finding)
        finding->has_paired_calls = true;
    return finding;
}

static struct finding *compare_flow(const struct claim *from, const struct claim *to)
{
    int kind = from->kind;
    if (!from->sends || !to->receives || (from->is_inter && from->group == to->group) ||
        (kind == BCAST && from->process != from->root_process))
        return NULL;
    const struct contents *sent = &from->blocks[from->sends > 1 ? to->rank : 0];
    const struct contents *expected = &to->blocks[to->sends + (to->receives > 1 ? from->rank : 0)];
    if (contents_match(sent, expected))
        return NULL;
    struct finding *finding = finding_new(
        sent->bytes == expected->bytes ? "type mismatch" : "collective mismatch",
        "in %s, %s sends %s where %s expects %s", name_of(from), process_name(from->process).text,
        describe_contents(sent).text, from == to ? "it" : process_name(to->process).text,
        describe_contents(expected).text);
    APPEND(finding->advice, "%s", advice_on_amounts(from->site).text);
    finding->has_paired_calls = from != to;
    return finding;
}

static struct finding *compare(const struct claim *one, const struct claim *other)
{
    const struct claim *first = one->process < other->process ? one : other;
    const struct claim *second = first == one ? other : one;
    struct finding *finding = compare_calls(first, second);
    if (finding || first->internal)
        return finding;
    finding = compare_arguments(first, second);
    finding = finding ? finding : compare_flow(first, second);
    return finding ? finding : compare_flow(second, first);
}

/* ---- Meeting ---- */

static struct bucket *bucket_of(const struct occasion *occasion)
{
    struct bucket *buckets = shared_allocate_once(&job_note()->claims, BUCKETS * sizeof *buckets);
    uint64_t hash =
        occasion->context * 61 + (uint64_t)occasion->first_process * 37 + occasion->number;
    return buckets + hash % BUCKETS;
}

static bool is_for(const struct claim *claim, const struct occasion *occasion)
{
    return memcmp(&claim->occasion, occasion, sizeof *occasion) == 0;
}

static void clear_claims(struct bucket *bucket, struct occasion occasion)
{
    for (shared_offset *link = &bucket->first, block; (block = *link);) {
        struct claim *claim = shared_at(block);
        if (is_for(claim, &occasion)) {
            *link = claim->next;
            shared_free(block, size_of(claim));
        } else {
            link = &claim->next;
        }
    }
}

/* A claim that has a finding is not left there: the others then wait, and are not misled. */
static struct finding *meet(shared_offset block, int members, struct team *team, bool compares)
{
    struct claim *mine = shared_at(block);
    struct bucket *bucket = bucket_of(&mine->occasion);
    spin_lock(&bucket->lock);
    for (shared_offset next = bucket->first; next && policies.is_exempt;) {
        const struct claim *earlier = shared_at(next);
        if (is_for(earlier, &mine->occasion))
            mine->is_exempt = earlier->is_exempt;
        next = earlier->next;
    }
    team->is_exempt = mine->is_exempt;
    mine->next = bucket->first;
    bucket->first = block;
    for (const struct claim *other; block; block = other->next) {
        other = shared_at(block);
        if (!is_for(other, &mine->occasion))
            continue;
        members--;
        struct finding *finding = compares ? compare(mine, other) : NULL;
        if (!finding)
            continue;
        finding_mention_this_call(finding, "");
        if (other != mine)
            finding_mention(finding, other->process, other->site, "%s", other->call.text);
        bucket->first = mine->next;
        spin_unlock(&bucket->lock);
        return finding;
    }
    if (!members)
        clear_claims(bucket, mine->occasion);
    spin_unlock(&bucket->lock);
    return NULL;
}

static void collective_begins(const struct collective *collective, bool persistent)
{
    (void)persistent;
    struct comm *comm = comm_of(collective->team->context.owner);
    if (comm && collective->team == &comm->team) {
        shared_offset claim = make_claim(collective, comm);
        int members = comm->group->size + (comm->remote ? comm->remote->size : 0);
        struct finding *finding = meet(claim, members, &comm->team, true);
        if (finding) {
            finding_raise(finding);
            meet(claim, members, &comm->team, false);
        }
    }
    if (!collective->internal)
        check_buffers(collective);
}

void collectives_start(void)
{
    static const struct events events = {.collective_begins = collective_begins};
    listen_to_events(&events);
    policies.collectives_synchronize = true;
}
