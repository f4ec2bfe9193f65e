/* A recipe is a constructor's call, written down: MPI_Type_get_contents reads it back, and a
 * datatype is built from nothing else.
 *
 * Its fields are the numeric arguments in the order of the call, each a list of 64-bit values.
 */
#ifndef CHALK_TYPE_RECIPE_H
#define CHALK_TYPE_RECIPE_H

#include "src/type/type.h"

/* The standard ABI spends 19 on MPI_DISTRIBUTE_DFLT_DARG. MPICH's ABI can ask for blocks of 19, and
 * bindings/mpich then passes this number. */
#define DARG_OF_19 (-49767)

/* The array of MPI_Type_get_contents that a field goes into. */
enum field_kind {
    FIELD_INTEGER,
    FIELD_ADDRESS,
    FIELD_LARGE_COUNT,
};

struct field {
    enum field_kind kind;
    MPI_Count length;
    MPI_Count *values;
};

struct recipe {
    int combiner;
    int field_count;
    struct field fields[8];
    MPI_Count type_count;
    struct type *types[]; /* retained */
};

/* The caller of recipe_new fills `types`; recipe_derived is for one old type. */
struct recipe *recipe_new(int combiner, MPI_Count type_count);
struct recipe *recipe_derived(int combiner, struct type *old);
void recipe_add(struct recipe *recipe, enum field_kind kind, struct counts values,
                MPI_Count length);
void recipe_free(struct recipe *recipe);

/* Builds a derived type that has one reference and no handle. Takes over the recipe, whose
 * arguments the caller has checked. Fails if the type is too deep, or too large for 64 bits. */
int type_build(struct recipe *recipe, struct type **result);

/* One element of `size` bytes that needs no alignment, with one reference and no handle. It stands
 * for a predefined type as a file stores it. */
struct type *type_opaque(MPI_Count size);

/* The unnamed predefined type of an F90 recipe, which this takes over. It is laid out like `model`,
 * and equal recipes give the same type. */
MPI_Datatype type_for_f90(struct recipe *recipe, MPI_Datatype model);

/* The named pair of these two types, or null. */
struct type *type_pair_of(const struct type *value, const struct type *index);

/* A type's signature is that of its parts in turn: `*count` items of the type that this gives.
 * Null past the last part; a basic element has no parts. */
struct type *type_part(const struct type *type, MPI_Count index, MPI_Count *count);

/* Derives from the parts all that follows from the signature alone. The size must be set. */
void type_sum_parts(struct type *type);

/* The signature of one basic element. `identity` is its type's handle. */
struct signature signature_of_element(uintptr_t identity);

#endif
