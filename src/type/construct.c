/* From a recipe to a datatype: its bounds and its loop program.
 *
 * Every constructor is a few steps on layouts: repeat one, shift one, resize one, join several.
 * Arithmetic that overflows marks the builder, and from then on every repeat is empty.
 */
#include "src/type/recipe.h"

#include <stdlib.h>

/* Memory that a type's program points to. */
struct scrap {
    struct scrap *next;
    void *memory;
};

struct builder {
    struct scrap *scraps;
    bool overflow;
};

/* Zeroed, this is the layout of no data, which has no say in any bounds. */
struct layout {
    struct loop loop;
    const struct loop *home; /* a lasting copy of `loop`, or null */
    MPI_Count lb, ub, true_lb, true_ub;
    bool resized, disordered;
};

/* Layouts being joined. */
struct list {
    struct layout whole;
    struct loop *parts;
    MPI_Count count;
};

static MPI_Count fit(struct builder *builder, __int128 value)
{
    builder->overflow |= value < INT64_MIN || value > INT64_MAX;
    return builder->overflow ? 0 : (MPI_Count)value;
}

static MPI_Count plus(struct builder *builder, MPI_Count a, MPI_Count b)
{
    return fit(builder, (__int128)a + b);
}

static MPI_Count minus(struct builder *builder, MPI_Count a, MPI_Count b)
{
    return fit(builder, (__int128)a - b);
}

static MPI_Count times(struct builder *builder, MPI_Count a, MPI_Count b)
{
    return fit(builder, (__int128)a * b);
}

static void *keep(struct builder *builder, void *memory)
{
    builder->scraps = duplicate(&(struct scrap){builder->scraps, memory}, 1, sizeof(struct scrap));
    return memory;
}

static struct layout layout_of(const struct type *type)
{
    return (struct layout){.loop = type->loop,
                           .home = &type->loop,
                           .lb = type->lb,
                           .ub = type->lb + type->extent,
                           .true_lb = type->true_lb,
                           .true_ub = type->true_lb + type->true_extent,
                           .resized = type->resized,
                           .disordered = !type->ascending};
}

/* Moves the lower bounds by `down` and the upper bounds by `up`. */
static void move_bounds(struct builder *builder, struct layout *layout, MPI_Count down,
                        MPI_Count up)
{
    if (layout->loop.size > 0 || layout->resized) {
        layout->lb = plus(builder, layout->lb, down);
        layout->ub = plus(builder, layout->ub, up);
    }
    if (layout->loop.size > 0) {
        layout->true_lb = plus(builder, layout->true_lb, down);
        layout->true_ub = plus(builder, layout->true_ub, up);
    }
}

static struct layout repeat(struct builder *builder, struct layout item, MPI_Count count,
                            MPI_Count stride)
{
    times(builder, count, item.loop.size);
    MPI_Count last = times(builder, count - 1, stride);
    if (count == 0 || builder->overflow)
        return (struct layout){0};

    struct layout all = item;
    all.home = NULL;
    all.loop = loop_repeat(&item.loop, count, stride);
    if (all.loop.body == &item.loop)
        all.loop.body =
            item.home ? item.home : keep(builder, duplicate(&item.loop, 1, sizeof item.loop));
    if (count > 1 && item.loop.size > 0)
        all.disordered |= stride < minus(builder, item.true_ub, item.true_lb);
    move_bounds(builder, &all, MIN(last, 0), MAX(last, 0));
    return all;
}

/* `count` items, each an extent after the last, from `offset` on. */
static struct layout block(struct builder *builder, struct layout item, MPI_Count count,
                           MPI_Count offset)
{
    struct layout all = repeat(builder, item, count, minus(builder, item.ub, item.lb));
    all.loop.offset = plus(builder, all.loop.offset, offset);
    move_bounds(builder, &all, offset, offset);
    return all;
}

static struct layout resize(struct builder *builder, struct layout layout, MPI_Count lb,
                            MPI_Count extent)
{
    layout.lb = lb;
    layout.ub = plus(builder, lb, extent);
    layout.resized = true;
    return layout;
}

static struct list list_start(MPI_Count capacity)
{
    return (struct list){.parts = reallocate(NULL, capacity, sizeof(struct loop))};
}

static void list_add(struct builder *builder, struct list *list, struct layout part)
{
    struct layout *whole = &list->whole;
    bool first = list->count == 0, has_data = part.loop.size > 0;

    /* Bounds that were set are all that counts, once there are any. */
    if (part.resized ? !whole->resized : has_data && first && !whole->resized) {
        whole->lb = part.lb;
        whole->ub = part.ub;
    } else if (part.resized || (has_data && !whole->resized)) {
        whole->lb = MIN(whole->lb, part.lb);
        whole->ub = MAX(whole->ub, part.ub);
    }
    whole->resized |= part.resized;
    if (!has_data)
        return;
    whole->disordered |= part.disordered || (!first && part.true_lb < whole->true_ub);
    whole->true_lb = first ? part.true_lb : MIN(whole->true_lb, part.true_lb);
    whole->true_ub = first ? part.true_ub : MAX(whole->true_ub, part.true_ub);
    whole->loop.size = plus(builder, whole->loop.size, part.loop.size);
    list->parts[list->count++] = part.loop;
}

static struct layout list_finish(struct builder *builder, struct list *list)
{
    minus(builder, list->whole.true_ub, list->whole.true_lb);
    void *memory;
    list->whole.loop = loop_sequence(list->parts, builder->overflow ? 0 : list->count, &memory);
    if (memory)
        keep(builder, memory);
    return list->whole;
}

/* The indexed constructors and MPI_Type_create_struct. A displacement counts `unit` bytes. */
static struct layout lay_out_blocks(struct builder *builder, const struct recipe *recipe,
                                    MPI_Count unit)
{
    const struct field *lengths = &recipe->fields[1], *displacements = &recipe->fields[2];
    struct list list = list_start(displacements->length);
    for (MPI_Count i = 0; i < displacements->length; i++) {
        const struct type *type = recipe->types[recipe->type_count == 1 ? 0 : i];
        MPI_Count length = lengths->values[lengths->length == 1 ? 0 : i];
        MPI_Count offset = times(builder, displacements->values[i], unit);
        list_add(builder, &list, block(builder, layout_of(type), length, offset));
    }
    return list_finish(builder, &list);
}

/* Of a row of `size` items, those in blocks of `length` that start at `first` and then every
 * `period` items. The row's end may cut the last block short. */
static struct layout lay_out_row(struct builder *builder, struct layout item, MPI_Count size,
                                 MPI_Count first, MPI_Count length, MPI_Count period)
{
    if (builder->overflow)
        return item;
    MPI_Count extent = minus(builder, item.ub, item.lb);
    MPI_Count whole = size - first < length ? 0 : (size - first - length) / period + 1;
    MPI_Count rest = plus(builder, first, times(builder, whole, period));

    struct list list = list_start(2);
    if (whole > 0) {
        struct layout one = block(builder, item, length, times(builder, first, extent));
        list_add(builder, &list, repeat(builder, one, whole, times(builder, period, extent)));
    }
    if (rest < size)
        list_add(builder, &list, block(builder, item, size - rest, times(builder, rest, extent)));
    return resize(builder, list_finish(builder, &list), 0, times(builder, size, extent));
}

static struct layout lay_out_subarray(struct builder *builder, const struct recipe *recipe)
{
    const struct field *fields = recipe->fields;
    MPI_Count dimensions = fields[0].values[0];
    struct layout layout = layout_of(recipe->types[0]);
    for (MPI_Count step = 0; step < dimensions; step++) {
        MPI_Count d = fields[4].values[0] == MPI_ORDER_C ? dimensions - 1 - step : step;
        MPI_Count size = fields[1].values[d];
        MPI_Count extent = minus(builder, layout.ub, layout.lb);
        layout = block(builder, layout, fields[2].values[d],
                       times(builder, fields[3].values[d], extent));
        layout = resize(builder, layout, 0, times(builder, size, extent));
    }
    return layout;
}

static struct layout lay_out_darray(struct builder *builder, const struct recipe *recipe)
{
    const struct field *fields = recipe->fields;
    MPI_Count dimensions = fields[2].values[0];
    const MPI_Count *processes = fields[6].values;
    struct layout layout = layout_of(recipe->types[0]);
    for (MPI_Count step = 0; step < dimensions; step++) {
        MPI_Count d = fields[7].values[0] == MPI_ORDER_C ? dimensions - 1 - step : step;

        /* The grid of processes is in row-major order, whatever the array's. */
        MPI_Count place = fields[1].values[0];
        for (MPI_Count later = d + 1; later < dimensions; later++)
            place /= processes[later];
        place %= processes[d];

        MPI_Count size = fields[3].values[d], distribution = fields[4].values[d];
        MPI_Count length = fields[5].values[d];
        if (distribution == MPI_DISTRIBUTE_NONE || length == MPI_DISTRIBUTE_DFLT_DARG)
            length = distribution == MPI_DISTRIBUTE_CYCLIC ? 1 : (size - 1) / processes[d] + 1;
        else if (length == DARG_OF_19)
            length = 19;
        layout = lay_out_row(builder, layout, size, times(builder, place, length), length,
                             times(builder, processes[d], length));
    }
    return layout;
}

static struct layout lay_out(struct builder *builder, const struct recipe *recipe)
{
    if (recipe->combiner == MPI_COMBINER_STRUCT)
        return lay_out_blocks(builder, recipe, 1);

    const struct field *fields = recipe->fields;
    struct layout old = layout_of(recipe->types[0]);
    MPI_Count extent = recipe->types[0]->extent;
    switch (recipe->combiner) {
    case MPI_COMBINER_CONTIGUOUS:
        return block(builder, old, fields[0].values[0], 0);
    case MPI_COMBINER_VECTOR:
        return repeat(builder, block(builder, old, fields[1].values[0], 0), fields[0].values[0],
                      times(builder, fields[2].values[0], extent));
    case MPI_COMBINER_HVECTOR:
        return repeat(builder, block(builder, old, fields[1].values[0], 0), fields[0].values[0],
                      fields[2].values[0]);
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
        return lay_out_blocks(builder, recipe, extent);
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_HINDEXED_BLOCK:
        return lay_out_blocks(builder, recipe, 1);
    case MPI_COMBINER_SUBARRAY:
        return lay_out_subarray(builder, recipe);
    case MPI_COMBINER_DARRAY:
        return lay_out_darray(builder, recipe);
    case MPI_COMBINER_RESIZED:
        return resize(builder, old, fields[0].values[0], fields[1].values[0]);
    default:
        return old;
    }
}

/* Each dimension of an array is a level of its own. */
static MPI_Count depth_of(const struct recipe *recipe)
{
    int deepest = 0;
    for (MPI_Count i = 0; i < recipe->type_count; i++)
        deepest = MAX(deepest, recipe->types[i]->depth);
    if (recipe->combiner == MPI_COMBINER_SUBARRAY || recipe->combiner == MPI_COMBINER_DARRAY)
        return deepest + recipe->fields[3].length;
    return deepest + 1;
}

static void destroy_type(struct object *object)
{
    struct type *type = (struct type *)object;
    for (struct scrap *scrap = type->scraps, *next; scrap; scrap = next) {
        next = scrap->next;
        free(scrap->memory);
        free(scrap);
    }
    if (type->recipe)
        recipe_free(type->recipe);
}

static struct pool type_pool = {
    .kind = KIND_DATATYPE, .size = sizeof(struct type), .destroy = destroy_type};

static int fill(struct type *type)
{
    MPI_Count depth = depth_of(type->recipe);
    if (depth > TYPE_DEPTH_LIMIT)
        return fail(MPI_ERR_TYPE, "the new datatype would be nested more than %d levels deep",
                    TYPE_DEPTH_LIMIT);
    struct builder builder = {0};
    struct layout layout = lay_out(&builder, type->recipe);
    type->scraps = builder.scraps;
    type->depth = (int)depth;
    type->loop = layout.loop;
    type->size = layout.loop.size;
    type->lb = layout.lb;
    type->extent = minus(&builder, layout.ub, layout.lb);
    type->true_lb = layout.true_lb;
    type->true_extent = minus(&builder, layout.true_ub, layout.true_lb);
    type->resized = layout.resized;
    type->ascending = !layout.disordered;
    if (!builder.overflow)
        type_sum_parts(type);

    /* A struct is padded as the compiler would pad it, unless its bounds were set. */
    if (!builder.overflow && type->recipe->combiner == MPI_COMBINER_STRUCT && !type->resized) {
        type->extent = fit(&builder, ROUND_UP((__int128)type->extent, type->alignment));
        plus(&builder, type->lb, type->extent);
    }
    if (builder.overflow)
        return fail(MPI_ERR_ARG, "the size or a bound of the new datatype does not fit in 64 bits");
    type->dense = type->size == 0 || (type->loop.kind == LOOP_RUN && type->extent == type->size);
    /* The bounds and the program are worked out apart, and buffer_start relies on their agreeing.
     */
    ASSERT(type->size == 0 || type->loop.kind != LOOP_RUN ||
           (type->loop.offset == type->true_lb && type->size == type->true_extent));
    return MPI_SUCCESS;
}

int type_build(struct recipe *recipe, struct type **result)
{
    struct type *type = object_new_internal(&type_pool);
    type->recipe = recipe;
    int error = fill(type);
    if (error)
        object_release(&type->object);
    else
        *result = type;
    return error;
}

struct type *type_opaque(MPI_Count size)
{
    struct type *type = object_new_internal(&type_pool);
    type->size = type->extent = type->true_extent = type->loop.size = size;
    type->dense = type->ascending = true;
    type->elements = type->alignment = 1;
    return type;
}
