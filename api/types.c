/* The calls that commit, free, name and examine datatypes, and count a status's data in them. */
#include "api/arguments.h"
#include "api_calls.h"
#include "attr/attr.h"
#include "src/p2p/status.h"
#include "src/type/recipe.h"

#include <stdio.h>

/* A type's program is ready from the start, so committing only allows its use. */
int api_type_commit(MPI_Datatype *datatype)
{
    struct type *type;
    TRY(RESOLVE(*datatype, KIND_DATATYPE, &type));
    type->committed = true;
    return MPI_SUCCESS;
}

int api_type_free(MPI_Datatype *datatype)
{
    struct type *type;
    TRY(RESOLVE(*datatype, KIND_DATATYPE, &type));
    if (type->predefined)
        return fail(MPI_ERR_TYPE, "datatype is %s, which is predefined and cannot be freed",
                    type->recipe ? "from an MPI_Type_create_f90 call" : type->object.name);
    if (type->object.handles == 1)
        TRY(attr_delete_all(&type->object));
    object_withdraw(&type->object);
    *datatype = MPI_DATATYPE_NULL;
    return MPI_SUCCESS;
}

int api_type_size(MPI_Datatype datatype, MPI_Count *size)
{
    struct type *type;
    TRY(RESOLVE(datatype, KIND_DATATYPE, &type));
    *size = type->size;
    return MPI_SUCCESS;
}

int api_type_get_extent(MPI_Datatype datatype, MPI_Count *lb, MPI_Count *extent)
{
    struct type *type;
    TRY(RESOLVE(datatype, KIND_DATATYPE, &type));
    *lb = type->lb;
    *extent = type->extent;
    return MPI_SUCCESS;
}

int api_type_get_true_extent(MPI_Datatype datatype, MPI_Count *true_lb, MPI_Count *true_extent)
{
    struct type *type;
    TRY(RESOLVE(datatype, KIND_DATATYPE, &type));
    *true_lb = type->true_lb;
    *true_extent = type->true_extent;
    return MPI_SUCCESS;
}

int api_type_set_name(MPI_Datatype datatype, const char *type_name)
{
    struct type *type;
    TRY(RESOLVE(datatype, KIND_DATATYPE, &type));
    object_set_name(&type->object, type_name);
    return MPI_SUCCESS;
}

int api_type_get_name(MPI_Datatype datatype, char *type_name, int *resultlen)
{
    const char *name = "MPI_DATATYPE_NULL";
    if (datatype != MPI_DATATYPE_NULL) {
        struct type *type;
        TRY(RESOLVE(datatype, KIND_DATATYPE, &type));
        name = type->object.name ? type->object.name : "";
    }
    *resultlen = snprintf(type_name, MPI_MAX_OBJECT_NAME, "%s", name);
    return MPI_SUCCESS;
}

static MPI_Count numbers_of_kind(const struct recipe *recipe, enum field_kind kind)
{
    MPI_Count total = 0;
    for (int i = 0; i < recipe->field_count; i++)
        total += recipe->fields[i].kind == kind ? recipe->fields[i].length : 0;
    return total;
}

static int resolve_recipe(MPI_Datatype datatype, bool wide, const struct recipe **recipe)
{
    static const struct recipe named = {.combiner = MPI_COMBINER_NAMED};
    struct type *type;
    TRY(RESOLVE(datatype, KIND_DATATYPE, &type));
    *recipe = type->recipe ? type->recipe : &named;
    if (!wide && numbers_of_kind(*recipe, FIELD_LARGE_COUNT) > 0)
        return fail(MPI_ERR_TYPE, "datatype was made by a _c constructor, so only %s_c decodes it",
                    site_info(current_site())->name);
    return MPI_SUCCESS;
}

int api_type_get_envelope_c(MPI_Datatype datatype, MPI_Count *num_integers,
                            MPI_Count *num_addresses, MPI_Count *num_large_counts,
                            MPI_Count *num_datatypes, int *combiner)
{
    const struct recipe *recipe;
    TRY(resolve_recipe(datatype, true, &recipe));
    *num_integers = numbers_of_kind(recipe, FIELD_INTEGER);
    *num_addresses = numbers_of_kind(recipe, FIELD_ADDRESS);
    *num_large_counts = numbers_of_kind(recipe, FIELD_LARGE_COUNT);
    *num_datatypes = recipe->type_count;
    *combiner = recipe->combiner;
    return MPI_SUCCESS;
}

int api_type_get_envelope(MPI_Datatype datatype, int *num_integers, int *num_addresses,
                          int *num_datatypes, int *combiner)
{
    const struct recipe *recipe;
    TRY(resolve_recipe(datatype, false, &recipe));
    *num_integers = (int)numbers_of_kind(recipe, FIELD_INTEGER);
    *num_addresses = (int)numbers_of_kind(recipe, FIELD_ADDRESS);
    *num_datatypes = (int)recipe->type_count;
    *combiner = recipe->combiner;
    return MPI_SUCCESS;
}

static int check_room(const void *array, MPI_Count room, MPI_Count needed, const char *items)
{
    if (room < needed)
        return fail(MPI_ERR_ARG, "max_%s is %" PRId64 ", but the datatype has %" PRId64, items,
                    room, needed);
    if (!array && needed > 0)
        return fail(MPI_ERR_ARG, "array_of_%s is a null pointer, but the datatype has %" PRId64,
                    items, needed);
    return MPI_SUCCESS;
}

int api_type_get_contents_c(MPI_Datatype datatype, MPI_Count max_integers, MPI_Count max_addresses,
                            MPI_Count max_large_counts, MPI_Count max_datatypes, int integers[],
                            MPI_Aint addresses[], MPI_Count large_counts[], MPI_Datatype types[])
{
    const struct recipe *recipe;
    TRY(resolve_recipe(datatype, true, &recipe));
    if (recipe->combiner == MPI_COMBINER_NAMED)
        return fail(MPI_ERR_TYPE, "datatype is %s, but only derived datatypes have contents",
                    object_label(&predefined_type(datatype)->object));
    TRY(check_room(integers, max_integers, numbers_of_kind(recipe, FIELD_INTEGER), "integers"));
    TRY(check_room(addresses, max_addresses, numbers_of_kind(recipe, FIELD_ADDRESS), "addresses"));
    TRY(check_room(large_counts, max_large_counts, numbers_of_kind(recipe, FIELD_LARGE_COUNT),
                   "large_counts"));
    TRY(check_room(types, max_datatypes, recipe->type_count, "datatypes"));

    // NOLINTBEGIN(clang-analyzer-core.NullDereference): check_room saw each array that is needed
    for (int f = 0; f < recipe->field_count; f++) {
        const struct field *field = &recipe->fields[f];
        for (MPI_Count i = 0; i < field->length; i++) {
            if (field->kind == FIELD_INTEGER)
                *integers++ = (int)field->values[i];
            else if (field->kind == FIELD_ADDRESS)
                *addresses++ = field->values[i];
            else
                *large_counts++ = field->values[i];
        }
    }
    // NOLINTEND(clang-analyzer-core.NullDereference)
    for (MPI_Count i = 0; i < recipe->type_count; i++)
        types[i] = type_publish(recipe->types[i]);
    return MPI_SUCCESS;
}

int api_type_get_contents(MPI_Datatype datatype, int max_integers, int max_addresses,
                          int max_datatypes, int integers[], MPI_Aint addresses[],
                          MPI_Datatype types[])
{
    const struct recipe *recipe;
    TRY(resolve_recipe(datatype, false, &recipe));
    return api_type_get_contents_c(datatype, max_integers, max_addresses, 0, max_datatypes,
                                   integers, addresses, NULL, types);
}

int api_type_get_value_index(MPI_Datatype value_type, MPI_Datatype index_type,
                             MPI_Datatype *pair_type)
{
    struct type *value, *index;
    TRY(RESOLVE(value_type, KIND_DATATYPE, &value));
    TRY(RESOLVE(index_type, KIND_DATATYPE, &index));
    const struct type *pair = type_pair_of(value, index);
    *pair_type = pair ? pair->object.handle : MPI_DATATYPE_NULL;
    return MPI_SUCCESS;
}

int api_type_match_size(int typeclass, int size, MPI_Datatype *datatype)
{
    static const struct {
        int typeclass;
        MPI_Datatype types[5];
    } classes[] = {
        {MPI_TYPECLASS_INTEGER,
         {MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_INTEGER16}},
        {MPI_TYPECLASS_REAL, {MPI_REAL2, MPI_REAL4, MPI_REAL8, MPI_REAL16}},
        {MPI_TYPECLASS_COMPLEX, {MPI_COMPLEX4, MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32}},
    };
    for (size_t c = 0; c < LENGTH(classes); c++) {
        if (classes[c].typeclass != typeclass)
            continue;
        for (size_t i = 0; i < LENGTH(classes[c].types) && classes[c].types[i]; i++) {
            if (predefined_type(classes[c].types[i])->size == size) {
                *datatype = classes[c].types[i];
                return MPI_SUCCESS;
            }
        }
        return fail(MPI_ERR_ARG, "size is %d, but no type of that class has so many bytes", size);
    }
    return fail(MPI_ERR_ARG,
                "typeclass is %d, but must be MPI_TYPECLASS_INTEGER, _REAL or _COMPLEX", typeclass);
}

int api_get_address(const void *location, MPI_Aint *address)
{
    *address = (MPI_Aint)location;
    return MPI_SUCCESS;
}

MPI_Aint api_aint_add(MPI_Aint base, MPI_Aint disp)
{
    return (MPI_Aint)((uintptr_t)base + (uintptr_t)disp);
}

MPI_Aint api_aint_diff(MPI_Aint addr1, MPI_Aint addr2)
{
    return (MPI_Aint)((uintptr_t)addr1 - (uintptr_t)addr2);
}

int api_get_count(const MPI_Status *status, MPI_Datatype datatype, MPI_Count *count)
{
    struct type *type;
    TRY(RESOLVE(datatype, KIND_DATATYPE, &type));
    MPI_Count bytes = status_bytes(status);
    if (type->size == 0)
        *count = bytes == 0 ? 0 : MPI_UNDEFINED;
    else
        *count = bytes % type->size == 0 ? bytes / type->size : MPI_UNDEFINED;
    return MPI_SUCCESS;
}

int api_get_elements(const MPI_Status *status, MPI_Datatype datatype, MPI_Count *count)
{
    struct type *type;
    TRY(RESOLVE(datatype, KIND_DATATYPE, &type));
    MPI_Count elements = type_elements_in(type, status_bytes(status));
    *count = elements < 0 ? MPI_UNDEFINED : elements;
    return MPI_SUCCESS;
}

int api_status_set_elements(MPI_Status *status, MPI_Datatype datatype, MPI_Count count)
{
    struct type *type;
    TRY(RESOLVE(datatype, KIND_DATATYPE, &type));
    TRY(check_count(count, "count"));
    if (type->size > 0 &&
        ((__int128)count + type->elements - 1) / type->elements * type->size > INT64_MAX)
        return fail(MPI_ERR_COUNT,
                    "count is %" PRId64 ", and so many elements do not fit in 2^63 "
                    "bytes",
                    count);
    status_set_bytes(status, type_bytes_of(type, count));
    return MPI_SUCCESS;
}
