/* The registry of data representations, and conversion to and from those that are not native. */
#include "io/datarep.h"

#include "src/base/threads.h"
#include "src/type/external.h"
#include "src/type/recipe.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const struct datarep predefined[] = {
    {.kind = DATAREP_NATIVE, .name = "native"},
    {.kind = DATAREP_NATIVE, .name = "internal"},
    {.kind = DATAREP_EXTERNAL32, .name = "external32"},
};

static struct datarep *registered;

const struct datarep *datarep_find(const char *name)
{
    for (size_t i = 0; i < LENGTH(predefined); i++)
        if (strcmp(predefined[i].name, name) == 0)
            return &predefined[i];
    const struct datarep *datarep = registered;
    while (datarep && strcmp(datarep->name, name) != 0)
        datarep = datarep->next;
    return datarep;
}

void datarep_register(const struct datarep *datarep)
{
    struct datarep *copy = duplicate(datarep, 1, sizeof *datarep);
    copy->next = registered;
    registered = copy;
}

__attribute__((destructor)) static void free_datareps(void)
{
    for (struct datarep *next; registered; registered = next) {
        next = registered->next;
        free(registered);
    }
}

static int lay_out_element(const struct datarep *datarep, struct type *type, struct type **stored)
{
    MPI_Aint size = type->external_size;
    if (datarep->kind == DATAREP_USER) {
        int error;
        RUN_CALLBACK(error = datarep->extent(type->object.handle, &size, datarep->extra_state));
        if (error || size <= 0)
            return fail(MPI_ERR_CONVERSION, "the extent function of \"%s\" %s for %s",
                        datarep->name, error ? "failed" : "gave no positive extent",
                        object_label(&type->object));
    }
    *stored = type_opaque(size);
    return MPI_SUCCESS;
}

/* A pair is stored as its value and its index, with no gap. */
static int lay_out_pair(const struct datarep *datarep, struct type *pair, struct recipe *recipe)
{
    TRY(lay_out_element(datarep, pair->value, &recipe->types[0]));
    TRY(lay_out_element(datarep, pair->index, &recipe->types[1]));
    const MPI_Count fields[3][2] = {{2}, {1, 1}, {0, recipe->types[0]->size}};
    for (int i = 0; i < 3; i++)
        recipe_add(recipe, FIELD_LARGE_COUNT, (struct counts){fields[i], true}, i == 0 ? 1 : 2);
    return MPI_SUCCESS;
}

static int lay_out_like(const struct datarep *datarep, const struct recipe *model,
                        struct recipe *recipe)
{
    for (const struct field *field = model->fields; field < model->fields + model->field_count;
         field++)
        recipe_add(recipe, field->kind, (struct counts){field->values, true}, field->length);
    for (MPI_Count i = 0; i < model->type_count; i++) {
        if (i > 0 && model->types[i] == model->types[i - 1]) {
            recipe->types[i] = recipe->types[i - 1];
            object_retain(&recipe->types[i]->object);
        } else {
            TRY(datarep_layout(datarep, model->types[i], &recipe->types[i]));
        }
    }
    return MPI_SUCCESS;
}

int datarep_layout(const struct datarep *datarep, struct type *type, struct type **stored)
{
    if (datarep->kind == DATAREP_NATIVE) {
        object_retain(&type->object);
        *stored = type;
        return MPI_SUCCESS;
    }
    if (type->predefined && !type->value)
        return lay_out_element(datarep, type, stored);

    struct recipe *recipe = type->value
                                ? recipe_new(MPI_COMBINER_STRUCT, 2)
                                : recipe_new(type->recipe->combiner, type->recipe->type_count);
    int error = type->value ? lay_out_pair(datarep, type, recipe)
                            : lay_out_like(datarep, type->recipe, recipe);
    if (!error)
        return type_build(recipe, stored);
    recipe_free(recipe);
    return error;
}

/* The user's functions count basic elements. */
static int call_converter(const struct datarep *datarep, const struct converter *converter,
                          const struct buffer *data, MPI_Count elements, void *encoded)
{
    if (!converter->wide_function && elements > INT_MAX)
        return fail(MPI_ERR_CONVERSION,
                    "the data has %" PRId64 " elements, too many for a conversion function of "
                    "MPI_Register_datarep; use MPI_Register_datarep_c",
                    elements);
    MPI_Datatype handle = data->type->object.handle;
    void *state = datarep->extra_state;
    int error;
    if (converter->wide_function)
        RUN_CALLBACK(error =
                         converter->wide_function(data->base, handle, elements, encoded, 0, state));
    else
        RUN_CALLBACK(error =
                         converter->function(data->base, handle, (int)elements, encoded, 0, state));
    if (error)
        return fail(MPI_ERR_CONVERSION, "a conversion function of \"%s\" failed with code %d",
                    datarep->name, error);
    return MPI_SUCCESS;
}

/* Without a conversion function, the file must hold the native bytes. */
static int check_same_size(const struct datarep *datarep, MPI_Count stored, MPI_Count native)
{
    if (stored != native)
        return fail(MPI_ERR_CONVERSION,
                    "\"%s\" has no conversion function, but stores %" PRId64 " bytes as %" PRId64,
                    datarep->name, native, stored);
    return MPI_SUCCESS;
}

int datarep_encode(const struct datarep *datarep, const struct buffer *data, void *encoded,
                   MPI_Count bytes)
{
    if (datarep->write.function || datarep->write.wide_function)
        return call_converter(datarep, &datarep->write, data, data->count * data->type->elements,
                              encoded);
    int error = MPI_SUCCESS;
    if (datarep->kind == DATAREP_USER)
        TRY(check_same_size(datarep, bytes, buffer_bytes(data)));
    threads_unlock();
    if (datarep->kind == DATAREP_EXTERNAL32)
        error = external_pack(data, encoded);
    else
        buffer_pack(data, 0, bytes, encoded);
    threads_lock();
    return error;
}

int datarep_decode(const struct datarep *datarep, const struct buffer *data,
                   const struct type *stored, void *encoded, MPI_Count *bytes)
{
    if (datarep->kind == DATAREP_USER) {
        MPI_Count elements;
        while ((elements = type_elements_in(stored, *bytes)) < 0)
            --*bytes;
        *bytes = type_bytes_of(data->type, elements);
        if (datarep->read.function || datarep->read.wide_function)
            return call_converter(datarep, &datarep->read, data, elements, encoded);
        TRY(check_same_size(datarep, stored->size, data->type->size));
    }
    threads_unlock();
    if (datarep->kind == DATAREP_EXTERNAL32)
        *bytes = external_unpack(data, encoded, *bytes);
    else
        buffer_unpack(data, 0, *bytes, encoded);
    threads_lock();
    return MPI_SUCCESS;
}
