/* Random nested datatypes, each with a plain model: its type map, written out element by element.
 */
#ifndef CHALK_TESTS_TYPE_MODEL_H
#define CHALK_TESTS_TYPE_MODEL_H

#include "tests/check.h"

#include <stdbool.h>
#include <stdint.h>

struct element {
    MPI_Aint offset;
    int size;
};

struct model {
    MPI_Datatype type;
    bool derived;
    int count, alignment;
    struct element *elements;
    MPI_Aint lb, ub;
    bool bounded, marked;
};

static uint64_t random_state;

static int between(int low, int high)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return low + (int)((random_state >> 33) % (unsigned)(high - low + 1));
}

static void model_free(struct model *model)
{
    if (model->derived)
        MPI_Type_free(&model->type);
    free(model->elements);
}

static void include_bounds(struct model *model, MPI_Aint lb, MPI_Aint ub, bool marked)
{
    if (model->marked && !marked)
        return;
    bool replace = !model->bounded || (marked && !model->marked);
    model->lb = replace || lb < model->lb ? lb : model->lb;
    model->ub = replace || ub > model->ub ? ub : model->ub;
    model->bounded = true;
    model->marked = marked;
}

static void set_bounds(struct model *model, MPI_Aint lb, MPI_Aint ub)
{
    model->lb = lb;
    model->ub = ub;
    model->bounded = model->marked = true;
}

/* Appends `count` copies of `item`, an extent apart, from `offset` on. */
static void place(struct model *model, const struct model *item, int count, MPI_Aint offset)
{
    size_t bytes = (model->count + count * item->count + 1) * sizeof(struct element);
    struct element *grown = realloc(model->elements, bytes);
    CHECK(grown);
    model->elements = grown;
    for (int copy = 0; copy < count; copy++, offset += item->ub - item->lb) {
        for (int i = 0; i < item->count; i++)
            grown[model->count++] =
                (struct element){item->elements[i].offset + offset, item->elements[i].size};
        if (item->bounded)
            include_bounds(model, item->lb + offset, item->ub + offset, item->marked);
        if (item->count && item->alignment > model->alignment)
            model->alignment = item->alignment;
    }
}

static struct model random_basic(void)
{
    static const struct {
        MPI_Datatype type;
        int extent, alignment, count;
        struct element elements[2];
    } basics[] = {
        {MPI_CHAR, 1, 1, 1, {{0, 1}}},
        {MPI_SHORT, 2, 2, 1, {{0, 2}}},
        {MPI_INT, 4, 4, 1, {{0, 4}}},
        {MPI_DOUBLE, 8, 8, 1, {{0, 8}}},
        {MPI_C_DOUBLE_COMPLEX, 16, 8, 1, {{0, 16}}},
        {MPI_SHORT_INT, 8, 4, 2, {{0, 2}, {4, 4}}},
        {MPI_DOUBLE_INT, 16, 8, 2, {{0, 8}, {8, 4}}},
    };
    int i = between(0, 6);
    struct model model = {.type = basics[i].type};
    struct model item = {.count = basics[i].count,
                         .alignment = basics[i].alignment,
                         .elements = (struct element *)basics[i].elements,
                         .ub = basics[i].extent,
                         .bounded = true};
    place(&model, &item, 1, 0);
    return model;
}

static void random_vector(struct model *model, const struct model *old)
{
    int count = between(0, 12), length = between(0, 9) ? between(1, 3) : 0;
    MPI_Aint stride = between(-4, 6), extent = old->ub - old->lb;
    if (between(0, 1)) {
        MPI_Type_vector(count, length, (int)stride, old->type, &model->type);
        stride *= extent;
    } else {
        stride = stride * extent + between(0, 3);
        MPI_Type_create_hvector_c(count, length, stride, old->type, &model->type);
    }
    for (int i = 0; i < count; i++)
        place(model, old, length, i * stride);
}

static void random_indexed(struct model *model, const struct model *old)
{
    int count = between(0, 10), form = between(0, 3), lengths[10], indices[10];
    int common = between(1, 2), step = between(0, 3);
    MPI_Aint offsets[10];
    for (int i = 0; i < count; i++) {
        lengths[i] = form < 2 ? between(0, 3) : common;
        indices[i] = step ? i * step : between(-20, 20);
        offsets[i] = indices[i] * (old->ub - old->lb) + (form % 2 ? between(0, 1) : 0);
        place(model, old, lengths[i], offsets[i]);
    }
    if (form == 0)
        MPI_Type_indexed(count, lengths, indices, old->type, &model->type);
    else if (form == 1)
        MPI_Type_create_hindexed(count, lengths, offsets, old->type, &model->type);
    else if (form == 2)
        MPI_Type_create_indexed_block(count, common, indices, old->type, &model->type);
    else
        MPI_Type_create_hindexed_block(count, common, offsets, old->type, &model->type);
}

/* A subarray or a darray of two dimensions: each cell says for itself whether it belongs. */
static void random_array(struct model *model, const struct model *old)
{
    int sizes[2], subsizes[2], starts[2], grid[2], kinds[2], arguments[2], at[2];
    bool member[2][8], distributed = between(0, 1), c_order = between(0, 1);
    for (int d = 0; d < 2; d++) {
        sizes[d] = between(1, 7);
        subsizes[d] = between(1, sizes[d]);
        starts[d] = between(0, sizes[d] - subsizes[d]);
        grid[d] = between(1, 3);
        at[d] = between(0, grid[d] - 1);
        bool cyclic = between(0, 1), by_default = between(0, 1);
        int block = (cyclic ? 1 : (sizes[d] + grid[d] - 1) / grid[d]) + (by_default ? 0 : 1);
        kinds[d] = cyclic ? MPI_DISTRIBUTE_CYCLIC : MPI_DISTRIBUTE_BLOCK;
        if (grid[d] == 1 && between(0, 1))
            kinds[d] = MPI_DISTRIBUTE_NONE;
        arguments[d] = by_default ? MPI_DISTRIBUTE_DFLT_DARG : block;
        for (int i = 0; i < sizes[d]; i++)
            member[d][i] = distributed ? i / block % grid[d] == at[d]
                                       : i >= starts[d] && i < starts[d] + subsizes[d];
    }
    int order = c_order ? MPI_ORDER_C : MPI_ORDER_FORTRAN, fast = c_order;
    if (distributed)
        MPI_Type_create_darray(grid[0] * grid[1], at[0] * grid[1] + at[1], 2, sizes, kinds,
                               arguments, grid, order, old->type, &model->type);
    else
        MPI_Type_create_subarray(2, sizes, subsizes, starts, order, old->type, &model->type);
    for (int cell = 0; cell < sizes[0] * sizes[1]; cell++)
        if (member[fast][cell % sizes[fast]] && member[!fast][cell / sizes[fast]])
            place(model, old, 1, cell * (old->ub - old->lb));
    set_bounds(model, 0, sizes[0] * sizes[1] * (old->ub - old->lb));
}

static struct model random_model(int depth);

static void random_struct(struct model *model, int depth)
{
    int count = between(0, 4), lengths[4];
    MPI_Aint offsets[4];
    MPI_Datatype types[4];
    struct model parts[4];
    for (int i = 0; i < count; i++) {
        parts[i] = random_model(between(0, depth));
        types[i] = parts[i].type;
        lengths[i] = between(0, 3);
        offsets[i] = between(0, 2) ? model->ub : between(-100, 300);
        place(model, &parts[i], lengths[i], offsets[i]);
    }
    MPI_Type_create_struct(count, lengths, offsets, types, &model->type);
    while (!model->marked && (model->ub - model->lb) % model->alignment)
        model->ub++;
    for (int i = 0; i < count; i++)
        model_free(&parts[i]);
}

/* Frees each inner type as soon as it has been used, which the outer one must survive. */
static struct model random_model(int depth)
{
    if (depth == 0)
        return random_basic();
    struct model model = {.derived = true, .alignment = 1};
    int form = between(0, 7);
    if (form < 2) {
        random_struct(&model, depth - 1);
        return model;
    }
    struct model old = random_model(depth - 1);
    int count = between(1, 9);
    if (form == 2 || old.count > 200) {
        int lb = between(-8, 8), extent = between(-16, 64);
        MPI_Type_create_resized(old.type, lb, extent, &model.type);
        place(&model, &old, 1, 0);
        set_bounds(&model, lb, lb + extent);
    } else if (form == 3) {
        if (count == 1)
            MPI_Type_dup(old.type, &model.type);
        else
            MPI_Type_contiguous(count, old.type, &model.type);
        place(&model, &old, count, 0);
    } else if (form < 6) {
        random_vector(&model, &old);
    } else if (form == 6) {
        random_indexed(&model, &old);
    } else {
        random_array(&model, &old);
    }
    model_free(&old);
    return model;
}

#endif
