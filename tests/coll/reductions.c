/* Every reduction against a model, to the last bit: ranks combine in pairs, then pairs of pairs. */
#include "trial.h"

#define PADDING 0x5a

enum kind {
    REDUCE,
    ALLREDUCE,
    SCATTER_BLOCK,
    SCATTER,
    SCAN,
    EXSCAN
};

enum flavour {
    BYTE_MAX,   /* signedness matters */
    DOUBLE_SUM, /* the order matters to the bits */
    MAXLOC,     /* has ties, and padding that must stay as it is */
    AFFINE,     /* a user's operator that does not commute */
    SPACED,     /* the same, on a datatype with gaps */
    FLAVOURS
};

union item {
    signed char byte;
    double real;
    struct {
        double value;
        int index;
    } located;
    uint32_t words[4]; /* the map x -> words[0] * x + words[1], or words[2] if it is spaced */
};

static const size_t extents[FLAVOURS] = {1, 8, 16, 8, 16};
static MPI_Datatype types[FLAVOURS] = {MPI_SIGNED_CHAR, MPI_DOUBLE, MPI_DOUBLE_INT, MPI_2INT};
static MPI_Op ops[FLAVOURS] = {MPI_MAX, MPI_SUM, MPI_MAXLOC};

static void compose(void *in, void *inout, int *count,
                    MPI_Datatype *type) // NOLINT: MPI's signature
{
    size_t second = *type == MPI_2INT ? 1 : 2;
    const uint32_t *left = in;
    uint32_t *right = inout;
    for (int i = 0; i < *count; i++, left += 2 * second, right += 2 * second) {
        right[second] += right[0] * left[second];
        right[0] *= left[0];
    }
}

static union item operand(enum flavour flavour, int name, int index)
{
    uint64_t bits = mix((uint64_t)trial << 40 | (uint64_t)name << 32 | (uint64_t)index);
    union item item;
    memset(&item, PADDING, sizeof item);
    if (flavour == BYTE_MAX) {
        item.byte = (signed char)bits;
    } else if (flavour == DOUBLE_SUM) {
        item.real = (double)(int32_t)bits / 7;
    } else if (flavour == MAXLOC) {
        item.located.value = (double)(bits % 3);
        item.located.index = (int)(bits >> 40);
    } else {
        item.words[0] = (uint32_t)bits | 1;
        item.words[flavour == AFFINE ? 1 : 2] = (uint32_t)(bits >> 32);
    }
    return item;
}

/* Over `count` members, from the one named `first` on. */
static union item reduced(enum flavour flavour, int first, int count, int index)
{
    if (count == 1)
        return operand(flavour, first, index);
    int half = 1 << (31 - __builtin_clz((unsigned)count - 1));
    union item a = reduced(flavour, first, half, index);
    union item b = reduced(flavour, first + half, count - half, index);
    if (flavour == BYTE_MAX)
        return a.byte > b.byte ? a : b;
    if (flavour == MAXLOC && a.located.value == b.located.value)
        return a.located.index < b.located.index ? a : b;
    if (flavour == MAXLOC)
        return a.located.value > b.located.value ? a : b;
    if (flavour == DOUBLE_SUM)
        b.real += a.real;
    else
        compose(&a, &b, &(int){1}, &types[flavour]);
    return b;
}

struct plan {
    enum kind kind;
    enum flavour flavour;
    int root_argument;
    int total, first, count; /* items that go in; the first that comes out here, and how many */
    int members;             /* whose items make this rank's result */
    int counts[MOST_RANKS];
};

// NOLINTNEXTLINE(readability-function-cognitive-complexity): a flat table of calls
static void call(const struct plan *plan, const void *in, void *out, MPI_Comm comm)
{
    MPI_Datatype type = types[plan->flavour];
    MPI_Op op = ops[plan->flavour];
    MPI_Count wide[MOST_RANKS];
    for (int i = 0; i < MOST_RANKS; i++)
        wide[i] = plan->counts[i];
    if (plan->kind == REDUCE)
        IN_FORM(MPI_Reduce, MPI_Ireduce_c, MPI_Reduce_init, in, out, plan->total, type, op,
                plan->root_argument, comm);
    else if (plan->kind == ALLREDUCE)
        IN_FORM(MPI_Allreduce, MPI_Iallreduce, MPI_Allreduce_init_c, in, out, plan->total, type, op,
                comm);
    else if (plan->kind == SCATTER_BLOCK)
        IN_FORM(MPI_Reduce_scatter_block_c, MPI_Ireduce_scatter_block,
                MPI_Reduce_scatter_block_init, in, out, plan->count, type, op, comm);
    else if (plan->kind == SCATTER && trial % 2)
        IN_FORM(MPI_Reduce_scatter, MPI_Ireduce_scatter, MPI_Reduce_scatter_init, in, out,
                plan->counts, type, op, comm);
    else if (plan->kind == SCATTER)
        IN_FORM(MPI_Reduce_scatter_c, MPI_Ireduce_scatter_c, MPI_Reduce_scatter_init_c, in, out,
                wide, type, op, comm);
    else if (plan->kind == SCAN)
        IN_FORM(MPI_Scan_c, MPI_Iscan, MPI_Scan_init, in, out, plan->total, type, op, comm);
    else
        IN_FORM(MPI_Exscan, MPI_Iexscan_c, MPI_Exscan_init, in, out, plan->total, type, op, comm);
}

static void draw_shares(struct plan *plan, const struct venue *venue)
{
    int unit = venue->inter ? venue->size * venue->peers : venue->size;
    if (plan->kind == SCATTER_BLOCK)
        plan->total -= plan->total % unit;
    for (int i = 0, left = plan->total; i < venue->size; left -= plan->counts[i++]) {
        plan->counts[i] = left / (venue->size - i);
        if (plan->kind == SCATTER && i + 1 < venue->size)
            plan->counts[i] = draw(3) ? draw(left / 2 + 1) : 0;
        plan->first += i < venue->rank ? plan->counts[i] : 0;
    }
    plan->count = plan->counts[venue->rank];
}

static struct plan draw_plan(const struct venue *venue, int largest)
{
    struct plan plan = {.kind = draw(venue->inter ? SCAN : EXSCAN + 1), .members = venue->peers};
    plan.flavour = draw(FLAVOURS);
    plan.count = plan.total = draw_amount(largest);
    int root = draw_root(venue, &plan.root_argument);
    if (plan.kind == SCATTER_BLOCK || plan.kind == SCATTER)
        draw_shares(&plan, venue);
    if (plan.kind >= SCAN)
        plan.members = venue->rank + (plan.kind == SCAN);
    if (plan.kind >= SCAN && plan.flavour == DOUBLE_SUM) /* scans have an order of their own */
        plan.flavour = AFFINE;
    if (!plan.members || (plan.kind == REDUCE && root != name_of(venue->group, venue->rank)))
        plan.count = 0;
    return plan;
}

static void run(const struct venue *venue, int largest)
{
    bool in_place = draw(3) == 0 && !venue->inter;
    struct plan plan = draw_plan(venue, largest);
    in_place &= plan.kind != REDUCE || plan.root_argument == venue->rank;
    size_t extent = extents[plan.flavour], bytes = plan.total * extent;
    char *in = malloc(bytes + 1), *out = memset(malloc(bytes + 1), PADDING, bytes + 1);
    for (int i = 0; i < plan.total; i++) {
        union item item = operand(plan.flavour, name_of(venue->group, venue->rank), i);
        memcpy((in_place ? out : in) + i * extent, &item, extent);
    }
    call(&plan, in_place ? MPI_IN_PLACE : in, out, venue->comm);

    /* Of many items, both ends and a sample: the model is slow. */
    for (int i = 0; i < plan.count; i += i < 64 || i > plan.count - 100 ? 1 : 1 + draw(32)) {
        union item item = reduced(plan.flavour, peer_name(venue, 0), plan.members, plan.first + i);
        CHECK_THAT(!memcmp(out + i * extent, &item, extent),
                   "trial %d (kind %d, flavour %d, form %d): item %d of %d is wrong", trial,
                   plan.kind, plan.flavour, form, i, plan.total);
    }
    CHECK_EQ(out[in_place ? bytes : plan.count * extent], PADDING);
    free(in);
    free(out);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Datatype pair;
    MPI_Type_vector(2, 1, 2, MPI_INT, &pair);
    MPI_Type_create_resized(pair, 0, 16, &types[SPACED]);
    MPI_Type_commit(&types[SPACED]);
    MPI_Op_create(compose, 0, &ops[AFFINE]);
    ops[SPACED] = ops[AFFINE];
    run_trials(argc, argv, run);
    MPI_Op_free(&ops[AFFINE]);
    MPI_Type_free(&pair);
    MPI_Type_free(&types[SPACED]);
    MPI_Finalize();
}
