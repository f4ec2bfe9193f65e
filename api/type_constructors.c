/* The calls that make datatypes. Each checks its arguments and writes them down as a recipe. */
#include "api/arguments.h"
#include "api_calls.h"
#include "attr/attr.h"
#include "src/type/recipe.h"

#include <float.h>

/* A _c constructor reports all its counts and addresses as large counts. */
static enum field_kind widened(enum field_kind kind)
{
    return call_is_wide() ? FIELD_LARGE_COUNT : kind;
}

static void add_number(struct recipe *recipe, enum field_kind kind, MPI_Count value)
{
    recipe_add(recipe, kind, (struct counts){&value, true}, 1);
}

static void add_integers(struct recipe *recipe, const int *values, int length)
{
    recipe_add(recipe, FIELD_INTEGER, (struct counts){values, false}, length);
}

/* Starts the recipe of a constructor that has one old type. Call it after all other checks. */
static int derive(int combiner, MPI_Datatype oldtype, struct recipe **recipe)
{
    struct type *old;
    TRY(RESOLVE(oldtype, KIND_DATATYPE, &old));
    *recipe = recipe_derived(combiner, old);
    return MPI_SUCCESS;
}

static MPI_Datatype hand_over(struct type *type)
{
    MPI_Datatype handle = object_publish(&type->object);
    object_release(&type->object);
    return handle;
}

static int finish(struct recipe *recipe, MPI_Datatype *newtype)
{
    struct type *type;
    TRY(type_build(recipe, &type));
    *newtype = hand_over(type);
    return MPI_SUCCESS;
}

static int check_length(MPI_Count blocklength)
{
    if (blocklength < 0)
        return fail(MPI_ERR_ARG, "blocklength is %" PRId64 ", but must be 0 or more", blocklength);
    return MPI_SUCCESS;
}

static int check_each(struct counts array, MPI_Count length, MPI_Count least, const char *argument)
{
    TRY(check_array(array.values, length, argument));
    for (MPI_Count i = 0; i < length; i++)
        if (count_at(array, i) < least)
            return fail(MPI_ERR_ARG,
                        "%s[%" PRId64 "] is %" PRId64 ", but must be %" PRId64 " or more", argument,
                        i, count_at(array, i), least);
    return MPI_SUCCESS;
}

int api_type_contiguous(MPI_Count count, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct recipe *recipe;
    TRY(check_count(count, "count"));
    TRY(derive(MPI_COMBINER_CONTIGUOUS, oldtype, &recipe));
    add_number(recipe, widened(FIELD_INTEGER), count);
    return finish(recipe, newtype);
}

static int make_vector(int combiner, MPI_Count count, MPI_Count blocklength, MPI_Count stride,
                       MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct recipe *recipe;
    TRY(check_count(count, "count"));
    TRY(check_length(blocklength));
    TRY(derive(combiner, oldtype, &recipe));
    add_number(recipe, widened(FIELD_INTEGER), count);
    add_number(recipe, widened(FIELD_INTEGER), blocklength);
    add_number(recipe, widened(combiner == MPI_COMBINER_VECTOR ? FIELD_INTEGER : FIELD_ADDRESS),
               stride);
    return finish(recipe, newtype);
}

int api_type_vector(MPI_Count count, MPI_Count blocklength, MPI_Count stride, MPI_Datatype oldtype,
                    MPI_Datatype *newtype)
{
    return make_vector(MPI_COMBINER_VECTOR, count, blocklength, stride, oldtype, newtype);
}

int api_type_create_hvector(MPI_Count count, MPI_Count blocklength, MPI_Count stride,
                            MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    return make_vector(MPI_COMBINER_HVECTOR, count, blocklength, stride, oldtype, newtype);
}

/* The arguments of the indexed constructors and of MPI_Type_create_struct. */
struct block_lists {
    int combiner;
    MPI_Count count;
    struct counts lengths; /* one for all, in the two _block constructors */
    struct counts displacements;
};

static bool has_one_length(struct block_lists blocks)
{
    return blocks.combiner == MPI_COMBINER_INDEXED_BLOCK ||
           blocks.combiner == MPI_COMBINER_HINDEXED_BLOCK;
}

static int check_blocks(struct block_lists blocks)
{
    TRY(check_count(blocks.count, "count"));
    TRY(has_one_length(blocks)
            ? check_length(count_at(blocks.lengths, 0))
            : check_each(blocks.lengths, blocks.count, 0, "array_of_blocklengths"));
    return check_array(blocks.displacements.values, blocks.count, "array_of_displacements");
}

static int finish_blocks(struct recipe *recipe, struct block_lists blocks, MPI_Datatype *newtype)
{
    bool in_items =
        blocks.combiner == MPI_COMBINER_INDEXED || blocks.combiner == MPI_COMBINER_INDEXED_BLOCK;
    add_number(recipe, widened(FIELD_INTEGER), blocks.count);
    recipe_add(recipe, widened(FIELD_INTEGER), blocks.lengths,
               has_one_length(blocks) ? 1 : blocks.count);
    recipe_add(recipe, widened(in_items ? FIELD_INTEGER : FIELD_ADDRESS), blocks.displacements,
               blocks.count);
    return finish(recipe, newtype);
}

static int make_indexed(struct block_lists blocks, MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct recipe *recipe;
    TRY(check_blocks(blocks));
    TRY(derive(blocks.combiner, oldtype, &recipe));
    return finish_blocks(recipe, blocks, newtype);
}

int api_type_indexed(MPI_Count count, struct counts lengths, struct counts displacements,
                     MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct block_lists blocks = {MPI_COMBINER_INDEXED, count, lengths, displacements};
    return make_indexed(blocks, oldtype, newtype);
}

int api_type_create_hindexed(MPI_Count count, struct counts lengths, struct counts displacements,
                             MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct block_lists blocks = {MPI_COMBINER_HINDEXED, count, lengths, displacements};
    return make_indexed(blocks, oldtype, newtype);
}

int api_type_create_indexed_block(MPI_Count count, MPI_Count length, struct counts displacements,
                                  MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct block_lists blocks = {MPI_COMBINER_INDEXED_BLOCK, count, {&length, true}, displacements};
    return make_indexed(blocks, oldtype, newtype);
}

int api_type_create_hindexed_block(MPI_Count count, MPI_Count length, struct counts displacements,
                                   MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct block_lists blocks = {
        MPI_COMBINER_HINDEXED_BLOCK, count, {&length, true}, displacements};
    return make_indexed(blocks, oldtype, newtype);
}

int api_type_create_struct(MPI_Count count, struct counts lengths, struct counts displacements,
                           const MPI_Datatype types[], MPI_Datatype *newtype)
{
    struct block_lists blocks = {MPI_COMBINER_STRUCT, count, lengths, displacements};
    TRY(check_blocks(blocks));
    TRY(check_array(types, count, "array_of_types"));
    for (MPI_Count i = 0; i < count; i++)
        if (!object_find(types[i], KIND_DATATYPE))
            return fail(MPI_ERR_TYPE, "array_of_types[%" PRId64 "] is %s", i,
                        types[i] == MPI_DATATYPE_NULL
                            ? "MPI_DATATYPE_NULL, but must be a valid datatype"
                            : "not a valid datatype: it has been freed, or was never set");

    struct recipe *recipe = recipe_new(MPI_COMBINER_STRUCT, count);
    for (MPI_Count i = 0; i < count; i++) {
        recipe->types[i] = object_find(types[i], KIND_DATATYPE);
        object_retain(&recipe->types[i]->object);
    }
    return finish_blocks(recipe, blocks, newtype);
}

static int check_shape(int ndims, int order)
{
    if (ndims < 1)
        return fail(MPI_ERR_DIMS, "ndims is %d, but must be 1 or more", ndims);
    if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
        return fail(MPI_ERR_ARG, "order is %d, but must be MPI_ORDER_C or MPI_ORDER_FORTRAN",
                    order);
    return MPI_SUCCESS;
}

int api_type_create_subarray(int ndims, struct counts sizes, struct counts subsizes,
                             struct counts starts, int order, MPI_Datatype oldtype,
                             MPI_Datatype *newtype)
{
    TRY(check_shape(ndims, order));
    TRY(check_each(sizes, ndims, 1, "array_of_sizes"));
    TRY(check_each(subsizes, ndims, 0, "array_of_subsizes"));
    TRY(check_each(starts, ndims, 0, "array_of_starts"));
    for (int d = 0; d < ndims; d++)
        if (count_at(starts, d) > count_at(sizes, d) - count_at(subsizes, d))
            return fail(MPI_ERR_ARG,
                        "array_of_starts[%d] is %" PRId64 " and array_of_subsizes[%d] is %" PRId64
                        ", but their sum must be at most array_of_sizes[%d], which is %" PRId64,
                        d, count_at(starts, d), d, count_at(subsizes, d), d, count_at(sizes, d));
    struct recipe *recipe;
    TRY(derive(MPI_COMBINER_SUBARRAY, oldtype, &recipe));
    add_number(recipe, FIELD_INTEGER, ndims);
    recipe_add(recipe, widened(FIELD_INTEGER), sizes, ndims);
    recipe_add(recipe, widened(FIELD_INTEGER), subsizes, ndims);
    recipe_add(recipe, widened(FIELD_INTEGER), starts, ndims);
    add_number(recipe, FIELD_INTEGER, order);
    return finish(recipe, newtype);
}

static int check_distribution(int d, MPI_Count gsize, int distrib, int darg, int psize)
{
    if (distrib == MPI_DISTRIBUTE_NONE && psize != 1)
        return fail(MPI_ERR_ARG, "array_of_psizes[%d] is %d, but must be 1 for MPI_DISTRIBUTE_NONE",
                    d, psize);
    if (distrib == MPI_DISTRIBUTE_NONE)
        return MPI_SUCCESS;
    if (distrib != MPI_DISTRIBUTE_BLOCK && distrib != MPI_DISTRIBUTE_CYCLIC)
        return fail(
            MPI_ERR_ARG,
            "array_of_distribs[%d] is %d, but must be MPI_DISTRIBUTE_BLOCK, _CYCLIC or _NONE", d,
            distrib);
    MPI_Count least = distrib == MPI_DISTRIBUTE_BLOCK ? (gsize - 1) / psize + 1 : 1;
    if (darg != MPI_DISTRIBUTE_DFLT_DARG && (darg == DARG_OF_19 ? 19 : darg) < least)
        return fail(MPI_ERR_ARG,
                    "array_of_dargs[%d] is %d, but must be MPI_DISTRIBUTE_DFLT_DARG or at least "
                    "%" PRId64,
                    d, darg == DARG_OF_19 ? 19 : darg, least);
    return MPI_SUCCESS;
}

int api_type_create_darray(int size, int rank, int ndims, struct counts gsizes,
                           const int distribs[], const int dargs[], const int psizes[], int order,
                           MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    if (size < 1)
        return fail(MPI_ERR_ARG, "size is %d, but must be 1 or more", size);
    if (rank < 0 || rank >= size)
        return fail(MPI_ERR_RANK, "rank is %d, but must be from 0 to %d", rank_as_passed(rank),
                    size - 1);
    TRY(check_shape(ndims, order));
    TRY(check_each(gsizes, ndims, 1, "array_of_gsizes"));
    TRY(check_each((struct counts){psizes, false}, ndims, 1, "array_of_psizes"));
    TRY(check_array(distribs, ndims, "array_of_distribs"));
    TRY(check_array(dargs, ndims, "array_of_dargs"));
    double processes = 1;
    for (int d = 0; d < ndims; d++) {
        TRY(check_distribution(d, count_at(gsizes, d), distribs[d], dargs[d], psizes[d]));
        processes *= psizes[d];
    }
    if (processes != size)
        return fail(MPI_ERR_ARG, "size is %d, but must be the product of array_of_psizes, %.0f",
                    size, processes);

    struct recipe *recipe;
    TRY(derive(MPI_COMBINER_DARRAY, oldtype, &recipe));
    add_number(recipe, FIELD_INTEGER, size);
    add_number(recipe, FIELD_INTEGER, rank);
    add_number(recipe, FIELD_INTEGER, ndims);
    recipe_add(recipe, widened(FIELD_INTEGER), gsizes, ndims);
    add_integers(recipe, distribs, ndims);
    add_integers(recipe, dargs, ndims);
    add_integers(recipe, psizes, ndims);
    add_number(recipe, FIELD_INTEGER, order);
    return finish(recipe, newtype);
}

int api_type_create_resized(MPI_Datatype oldtype, MPI_Count lb, MPI_Count extent,
                            MPI_Datatype *newtype)
{
    struct recipe *recipe;
    TRY(derive(MPI_COMBINER_RESIZED, oldtype, &recipe));
    add_number(recipe, widened(FIELD_ADDRESS), lb);
    add_number(recipe, widened(FIELD_ADDRESS), extent);
    return finish(recipe, newtype);
}

int api_type_dup(MPI_Datatype oldtype, MPI_Datatype *newtype)
{
    struct type *old, *type;
    TRY(RESOLVE(oldtype, KIND_DATATYPE, &old));
    TRY(type_build(recipe_derived(MPI_COMBINER_DUP, old), &type));
    type->committed = old->committed;
    type->family = old->family;
    *newtype = hand_over(type);
    int error = attr_copy_all(&old->object, &type->object);
    if (error) {
        object_withdraw(&type->object);
        *newtype = MPI_DATATYPE_NULL;
    }
    return error;
}

/* Fortran's kinds of REAL, with the decimal precision and exponent range of each. */
static const struct {
    int precision, range;
    MPI_Datatype real, complex;
} real_kinds[] = {
    {FLT_DIG, -FLT_MIN_10_EXP, MPI_REAL4, MPI_COMPLEX8},
    {DBL_DIG, -DBL_MIN_10_EXP, MPI_REAL8, MPI_COMPLEX16},
    {LDBL_DIG, -LDBL_MIN_10_EXP, MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX},
    {33, 4931, MPI_REAL16, MPI_COMPLEX32},
};

static int make_f90_real(int combiner, int p, int r, MPI_Datatype *newtype)
{
    if (p == MPI_UNDEFINED && r == MPI_UNDEFINED)
        return fail(MPI_ERR_ARG, "p and r are both MPI_UNDEFINED, but one must be given");
    for (size_t i = 0; i < LENGTH(real_kinds); i++) {
        if (p > real_kinds[i].precision || r > real_kinds[i].range)
            continue;
        struct recipe *recipe = recipe_new(combiner, 0);
        add_number(recipe, FIELD_INTEGER, p);
        add_number(recipe, FIELD_INTEGER, r);
        bool real = combiner == MPI_COMBINER_F90_REAL;
        *newtype = type_for_f90(recipe, real ? real_kinds[i].real : real_kinds[i].complex);
        return MPI_SUCCESS;
    }
    return fail(MPI_ERR_ARG, "p is %d and r is %d, but no kind has more than p = 33 and r = 4931",
                p, r);
}

int api_type_create_f90_real(int p, int r, MPI_Datatype *newtype)
{
    return make_f90_real(MPI_COMBINER_F90_REAL, p, r, newtype);
}

int api_type_create_f90_complex(int p, int r, MPI_Datatype *newtype)
{
    return make_f90_real(MPI_COMBINER_F90_COMPLEX, p, r, newtype);
}

int api_type_create_f90_integer(int r, MPI_Datatype *newtype)
{
    if (r > 38)
        return fail(MPI_ERR_ARG, "r is %d, but no kind of integer has a range above 38", r);
    struct recipe *recipe = recipe_new(MPI_COMBINER_F90_INTEGER, 0);
    add_number(recipe, FIELD_INTEGER, r);
    *newtype = type_for_f90(recipe, r <= 2    ? MPI_INTEGER1
                                    : r <= 4  ? MPI_INTEGER2
                                    : r <= 9  ? MPI_INTEGER4
                                    : r <= 18 ? MPI_INTEGER8
                                              : MPI_INTEGER16);
    return MPI_SUCCESS;
}
