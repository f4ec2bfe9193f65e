/* Every collective that moves data, against a model: in all forms, in place, with wide counts, and
 * with ranks that lay the same integers out in different ways. */
#include "trial.h"

#define UNTOUCHED (-1)

enum kind {
    BCAST,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLTOALL
};

/* Ways to hold integers. */
static struct layout {
    MPI_Datatype type;
    int ints, step; /* in an item; from one integer to the next */
} layouts[] = {{MPI_INT, 1, 1}, {NULL, 1, 2}, {NULL, 2, 1}, {NULL, 2, 3}};

struct plan {
    const struct venue *venue;
    enum kind kind;
    bool varied, typed, in_place, wide;
    int root, root_argument, amount;
};

/* One side of the call: for each block, what the call is told and what the block should hold. */
struct side {
    int *memory, length, blocks;
    int counts[MOST_RANKS], displacements[MOST_RANKS];
    MPI_Count wide_counts[MOST_RANKS];
    MPI_Aint wide_displacements[MOST_RANKS];
    MPI_Datatype types[MOST_RANKS];
    int starts[MOST_RANKS], steps[MOST_RANKS], amounts[MOST_RANKS];
};

static uint64_t hash(int a, int b, int c)
{
    return mix((uint64_t)trial << 32 | (uint64_t)a << 20 | (uint64_t)b << 8 | (uint64_t)c);
}

/* Names the data that one member sends to another. */
static uint64_t identity(const struct plan *plan, int from, int to)
{
    return hash(from, plan->kind == BCAST || plan->kind == ALLGATHER ? 0 : to, 0);
}

static int amount_between(const struct plan *plan, int from, int to)
{
    if (!plan->varied)
        return plan->amount;
    bool swap = plan->kind == ALLTOALL && plan->in_place && from > to;
    uint64_t bits = swap ? identity(plan, to, from) : identity(plan, from, to);
    return (plan->amount >> bits % 4 * 3) & -2;
}

/* Varied blocks lie backwards, with gaps. */
static void lay_out(struct side *side, const struct plan *plan, int blocks, bool sending)
{
    int me = name_of(plan->venue->group, plan->venue->rank);
    side->blocks = blocks;
    side->length = 0;
    for (int turn = 0; turn < (blocks ? blocks : 1); turn++) {
        int i = plan->varied && blocks ? blocks - 1 - turn : turn;
        int peer = blocks > 1 || plan->kind >= ALLGATHER || plan->root == me
                       ? peer_name(plan->venue, i)
                       : plan->root;
        if (blocks == 1 && plan->root == me && !plan->venue->inter)
            peer = me;
        int amount = sending ? amount_between(plan, me, peer) : amount_between(plan, peer, me);
        const struct layout *layout =
            &layouts[hash(me, plan->typed ? i : 0, 1 + sending) % (plan->amount % 2 ? 2 : 4)];
        int extent = layout->ints * layout->step;
        side->length += plan->varied && blocks > 1 ? extent : 0;
        side->starts[i] = side->length;
        side->steps[i] = layout->step;
        side->amounts[i] = amount;
        side->types[i] = layout->type;
        side->wide_counts[i] = side->counts[i] = amount / layout->ints;
        side->wide_displacements[i] = side->displacements[i] =
            plan->typed ? side->length * (int)sizeof(int) : side->length / extent;
        side->length += amount * layout->step;
    }
    side->memory = malloc((side->length + 1) * sizeof(int));
    memset(side->memory, UNTOUCHED, (side->length + 1) * sizeof(int));
}

static void fill(const struct side *side, int *memory, int block, uint64_t data)
{
    for (int i = 0; i < side->amounts[block]; i++)
        memory[side->starts[block] + i * side->steps[block]] = (int)(data >> 34) + i;
}

#define EQUAL(side) (side)->counts[0], (side)->types[0]
#define VARIED(side) (side)->counts, (side)->displacements, (side)->types[0]
#define TYPED(side) (side)->counts, (side)->displacements, (side)->types
#define WIDE_VARIED(side) (side)->wide_counts, (side)->wide_displacements, (side)->types[0]
#define WIDE_TYPED(side) (side)->wide_counts, (side)->wide_displacements, (side)->types

// NOLINTBEGIN(readability-function-cognitive-complexity): flat tables of calls

static void call_equal(const struct plan *plan, void *from, const struct side *send, void *to,
                       const struct side *receive)
{
    MPI_Comm comm = plan->venue->comm;
    int root = plan->root_argument;
    if (plan->kind == BCAST)
        IN_FORM(MPI_Bcast, MPI_Ibcast_c, MPI_Bcast_init, to, EQUAL(receive), root, comm);
    else if (plan->kind == GATHER)
        IN_FORM(MPI_Gather, MPI_Igather, MPI_Gather_init_c, from, EQUAL(send), to, EQUAL(receive),
                root, comm);
    else if (plan->kind == SCATTER)
        IN_FORM(MPI_Scatter_c, MPI_Iscatter, MPI_Scatter_init, from, EQUAL(send), to,
                EQUAL(receive), root, comm);
    else if (plan->kind == ALLGATHER)
        IN_FORM(MPI_Allgather, MPI_Iallgather_c, MPI_Allgather_init, from, EQUAL(send), to,
                EQUAL(receive), comm);
    else
        IN_FORM(MPI_Alltoall_c, MPI_Ialltoall, MPI_Alltoall_init, from, EQUAL(send), to,
                EQUAL(receive), comm);
}

static void call_varied(const struct plan *plan, void *from, const struct side *send, void *to,
                        const struct side *receive)
{
    MPI_Comm comm = plan->venue->comm;
    int root = plan->root_argument;
    if (plan->kind == GATHER)
        IN_FORM(MPI_Gatherv, MPI_Igatherv, MPI_Gatherv_init, from, EQUAL(send), to, VARIED(receive),
                root, comm);
    else if (plan->kind == SCATTER)
        IN_FORM(MPI_Scatterv, MPI_Iscatterv, MPI_Scatterv_init, from, VARIED(send), to,
                EQUAL(receive), root, comm);
    else if (plan->kind == ALLGATHER)
        IN_FORM(MPI_Allgatherv, MPI_Iallgatherv, MPI_Allgatherv_init, from, EQUAL(send), to,
                VARIED(receive), comm);
    else if (!plan->typed)
        IN_FORM(MPI_Alltoallv, MPI_Ialltoallv, MPI_Alltoallv_init, from, VARIED(send), to,
                VARIED(receive), comm);
    else
        IN_FORM(MPI_Alltoallw, MPI_Ialltoallw, MPI_Alltoallw_init, from, TYPED(send), to,
                TYPED(receive), comm);
}

static void call_wide(const struct plan *plan, void *from, const struct side *send, void *to,
                      const struct side *receive)
{
    MPI_Comm comm = plan->venue->comm;
    int root = plan->root_argument;
    if (plan->kind == GATHER)
        IN_FORM(MPI_Gatherv_c, MPI_Igatherv_c, MPI_Gatherv_init_c, from, EQUAL(send), to,
                WIDE_VARIED(receive), root, comm);
    else if (plan->kind == SCATTER)
        IN_FORM(MPI_Scatterv_c, MPI_Iscatterv_c, MPI_Scatterv_init_c, from, WIDE_VARIED(send), to,
                EQUAL(receive), root, comm);
    else if (plan->kind == ALLGATHER)
        IN_FORM(MPI_Allgatherv_c, MPI_Iallgatherv_c, MPI_Allgatherv_init_c, from, EQUAL(send), to,
                WIDE_VARIED(receive), comm);
    else if (!plan->typed)
        IN_FORM(MPI_Alltoallv_c, MPI_Ialltoallv_c, MPI_Alltoallv_init_c, from, WIDE_VARIED(send),
                to, WIDE_VARIED(receive), comm);
    else
        IN_FORM(MPI_Alltoallw_c, MPI_Ialltoallw_c, MPI_Alltoallw_init_c, from, WIDE_TYPED(send), to,
                WIDE_TYPED(receive), comm);
}

// NOLINTEND(readability-function-cognitive-complexity)

static struct plan draw_plan(const struct venue *venue, int largest)
{
    struct plan plan = {.venue = venue, .kind = draw(5)};
    plan.varied = draw(2) && plan.kind != BCAST;
    plan.typed = draw(2) && plan.varied && plan.kind == ALLTOALL;
    plan.in_place = draw(3) == 0 && !venue->inter;
    plan.wide = draw(2);
    plan.amount = draw_amount(largest);
    plan.root = draw_root(venue, &plan.root_argument);
    if (plan.kind >= ALLGATHER)
        plan.root = plan.root_argument = MOST_RANKS - 1;
    return plan;
}

static void run(const struct venue *venue, int largest)
{
    struct plan plan = draw_plan(venue, largest);
    int me = name_of(venue->group, venue->rank);
    bool at_root = plan.root == me, everyone = plan.kind >= ALLGATHER;
    int own = plan.root_argument >= 0, all = at_root || everyone ? venue->peers : 0;
    struct side send = {0}, receive = {0};
    lay_out(&send, &plan, plan.kind == SCATTER || plan.kind == ALLTOALL ? all : own, true);
    lay_out(&receive, &plan, plan.kind == BCAST || plan.kind == SCATTER ? own : all, false);

    size_t bytes = (receive.length + 1) * sizeof(int);
    int *expected = memset(malloc(bytes), UNTOUCHED, bytes);
    for (int i = 0; i < send.blocks; i++)
        fill(&send, send.memory, i,
             identity(&plan, me, plan.kind == GATHER ? plan.root : peer_name(venue, i)));
    bool from_root = plan.kind == BCAST || plan.kind == SCATTER;
    for (int i = 0; i < receive.blocks; i++)
        fill(&receive, expected, i,
             identity(&plan, from_root ? plan.root : peer_name(venue, i), me));

    void *from = send.memory, *to = receive.memory;
    if (plan.kind == BCAST && at_root) {
        fill(&receive, expected, 0, identity(&plan, me, 0));
        memcpy(to, expected, bytes);
    } else if (plan.in_place && plan.kind == SCATTER && at_root) {
        to = MPI_IN_PLACE;
        memset(expected, UNTOUCHED, bytes);
    } else if (plan.in_place && (at_root || everyone)) {
        from = MPI_IN_PLACE;
        for (int i = 0; i < receive.blocks; i++)
            if (plan.kind == ALLTOALL || i == me)
                fill(&receive, to, i, identity(&plan, me, i));
    }
    (!plan.varied ? call_equal
     : plan.wide  ? call_wide
                  : call_varied)(&plan, from, &send, to, &receive);

    for (int i = 0; i <= receive.length; i++)
        CHECK_THAT(receive.memory[i] == expected[i],
                   "trial %d (kind %d, form %d, amount %d): integer %d is %d, not %d", trial,
                   plan.kind, form, plan.amount, i, receive.memory[i], expected[i]);
    free(expected);
    free(send.memory);
    free(receive.memory);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &layouts[1].type);
    MPI_Type_contiguous(2, MPI_INT, &layouts[2].type);
    MPI_Datatype spaced;
    MPI_Type_vector(2, 1, 3, MPI_INT, &spaced);
    MPI_Type_create_resized(spaced, -4, 6 * sizeof(int), &layouts[3].type);
    MPI_Type_free(&spaced);
    for (int i = 1; i < 4; i++)
        MPI_Type_commit(&layouts[i].type);
    run_trials(argc, argv, run);
    for (int i = 1; i < 4; i++)
        MPI_Type_free(&layouts[i].type);
    MPI_Finalize();
}
