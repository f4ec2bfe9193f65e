/* Writing recipes down, and the F90 types, which nothing but their recipes set apart. */
#include "src/type/recipe.h"

#include <stdlib.h>

static struct pool f90_pool = {.kind = KIND_DATATYPE, .size = sizeof(struct type)};
static struct type **f90_types;
static size_t f90_count;

struct recipe *recipe_new(int combiner, MPI_Count type_count)
{
    struct recipe *recipe = allocate(1, sizeof *recipe + type_count * sizeof(struct type *));
    recipe->combiner = combiner;
    recipe->type_count = type_count;
    return recipe;
}

struct recipe *recipe_derived(int combiner, struct type *old)
{
    struct recipe *recipe = recipe_new(combiner, 1);
    recipe->types[0] = old;
    object_retain(&old->object);
    return recipe;
}

void recipe_add(struct recipe *recipe, enum field_kind kind, struct counts values, MPI_Count length)
{
    ASSERT(recipe->field_count < (int)LENGTH(recipe->fields));
    struct field *field = &recipe->fields[recipe->field_count++];
    *field = (struct field){kind, length, reallocate(NULL, length, sizeof *field->values)};
    for (MPI_Count i = 0; i < length; i++)
        field->values[i] = count_at(values, i);
}

void recipe_free(struct recipe *recipe)
{
    for (int i = 0; i < recipe->field_count; i++)
        free(recipe->fields[i].values);
    for (MPI_Count i = 0; i < recipe->type_count; i++)
        object_release((struct object *)recipe->types[i]);
    free(recipe);
}

static bool same_f90_recipe(const struct recipe *a, const struct recipe *b)
{
    bool same = a->combiner == b->combiner;
    for (int i = 0; same && i < a->field_count; i++)
        same = a->fields[i].values[0] == b->fields[i].values[0];
    return same;
}

MPI_Datatype type_for_f90(struct recipe *recipe, MPI_Datatype model)
{
    for (size_t i = 0; i < f90_count; i++) {
        if (same_f90_recipe(f90_types[i]->recipe, recipe)) {
            recipe_free(recipe);
            return f90_types[i]->object.handle;
        }
    }
    struct type *type = object_new(&f90_pool);
    struct object header = type->object;
    *type = *predefined_type(model);
    type->object = header;
    type->basic = type;
    type->recipe = recipe;
    f90_types = reallocate(f90_types, f90_count + 1, sizeof(struct type *));
    f90_types[f90_count++] = type;
    return type->object.handle;
}

/* The priority puts this after the handle table's destructor, which looks at every object. */
__attribute__((destructor(101))) static void free_f90_types(void)
{
    if (handle_table)
        return;
    while (f90_count > 0) {
        struct type *type = f90_types[--f90_count];
        recipe_free(type->recipe);
        free(type->object.name);
        free(type);
    }
    free(f90_types);
}
