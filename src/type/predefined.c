/* The predefined datatypes and operators. */
#include "src/type/op.h"
#include "src/type/recipe.h"

#include <wchar.h>

/* A handle and its name. The tables hold no addresses, so starting a rank relocates nothing. */
#define NAMED(handle) handle, #handle

static const struct {
    MPI_Datatype handle;
    char name[29];
    uint8_t family, format;
    uint8_t external_size;
} elements[] = {
    {NAMED(MPI_BYTE), FAMILY_BYTE, FORMAT_UINT8, 1},
    {NAMED(MPI_PACKED), FAMILY_NONE, FORMAT_UINT8, 1},
    {NAMED(MPI_CHARACTER), FAMILY_NONE, FORMAT_UINT8, 1},
    {NAMED(MPI_WCHAR), FAMILY_NONE, FORMAT_UINT32, 2},
    /* The standard has no arithmetic on MPI_CHAR, but other libraries do, and programs use it. */
    {NAMED(MPI_CHAR), FAMILY_INTEGER, (char)-1 < 0 ? FORMAT_INT8 : FORMAT_UINT8, 1},
    {NAMED(MPI_SIGNED_CHAR), FAMILY_INTEGER, FORMAT_INT8, 1},
    {NAMED(MPI_SHORT), FAMILY_INTEGER, FORMAT_INT16, 2},
    {NAMED(MPI_INT), FAMILY_INTEGER, FORMAT_INT32, 4},
    {NAMED(MPI_LONG), FAMILY_INTEGER, FORMAT_INT64, 4},
    {NAMED(MPI_LONG_LONG_INT), FAMILY_INTEGER, FORMAT_INT64, 8},
    {NAMED(MPI_UNSIGNED_CHAR), FAMILY_INTEGER, FORMAT_UINT8, 1},
    {NAMED(MPI_UNSIGNED_SHORT), FAMILY_INTEGER, FORMAT_UINT16, 2},
    {NAMED(MPI_UNSIGNED), FAMILY_INTEGER, FORMAT_UINT32, 4},
    {NAMED(MPI_UNSIGNED_LONG), FAMILY_INTEGER, FORMAT_UINT64, 4},
    {NAMED(MPI_UNSIGNED_LONG_LONG), FAMILY_INTEGER, FORMAT_UINT64, 8},
    {NAMED(MPI_INT8_T), FAMILY_INTEGER, FORMAT_INT8, 1},
    {NAMED(MPI_INT16_T), FAMILY_INTEGER, FORMAT_INT16, 2},
    {NAMED(MPI_INT32_T), FAMILY_INTEGER, FORMAT_INT32, 4},
    {NAMED(MPI_INT64_T), FAMILY_INTEGER, FORMAT_INT64, 8},
    {NAMED(MPI_UINT8_T), FAMILY_INTEGER, FORMAT_UINT8, 1},
    {NAMED(MPI_UINT16_T), FAMILY_INTEGER, FORMAT_UINT16, 2},
    {NAMED(MPI_UINT32_T), FAMILY_INTEGER, FORMAT_UINT32, 4},
    {NAMED(MPI_UINT64_T), FAMILY_INTEGER, FORMAT_UINT64, 8},
    {NAMED(MPI_AINT), FAMILY_INTEGER, FORMAT_INT64, 8},
    {NAMED(MPI_COUNT), FAMILY_INTEGER, FORMAT_INT64, 8},
    {NAMED(MPI_OFFSET), FAMILY_INTEGER, FORMAT_INT64, 8},
    {NAMED(MPI_INTEGER), FAMILY_INTEGER, FORMAT_INT32, 4},
    {NAMED(MPI_INTEGER1), FAMILY_INTEGER, FORMAT_INT8, 1},
    {NAMED(MPI_INTEGER2), FAMILY_INTEGER, FORMAT_INT16, 2},
    {NAMED(MPI_INTEGER4), FAMILY_INTEGER, FORMAT_INT32, 4},
    {NAMED(MPI_INTEGER8), FAMILY_INTEGER, FORMAT_INT64, 8},
    {NAMED(MPI_INTEGER16), FAMILY_INTEGER, FORMAT_INT128, 16},
    {NAMED(MPI_FLOAT), FAMILY_REAL, FORMAT_FLOAT, 4},
    {NAMED(MPI_DOUBLE), FAMILY_REAL, FORMAT_DOUBLE, 8},
    {NAMED(MPI_LONG_DOUBLE), FAMILY_REAL, FORMAT_LONG_DOUBLE, 16},
    /* Only MPICH's ABI has a name for it, and Python's float16 needs it there. */
    {(MPI_Datatype)0x24a, "MPIX_C_FLOAT16", FAMILY_REAL, FORMAT_HALF, 2},
    {NAMED(MPI_REAL), FAMILY_REAL, FORMAT_FLOAT, 4},
    {NAMED(MPI_DOUBLE_PRECISION), FAMILY_REAL, FORMAT_DOUBLE, 8},
    {NAMED(MPI_REAL2), FAMILY_REAL, FORMAT_HALF, 2},
    {NAMED(MPI_REAL4), FAMILY_REAL, FORMAT_FLOAT, 4},
    {NAMED(MPI_REAL8), FAMILY_REAL, FORMAT_DOUBLE, 8},
    {NAMED(MPI_REAL16), FAMILY_REAL, FORMAT_QUAD, 16},
    {NAMED(MPI_C_COMPLEX), FAMILY_COMPLEX, FORMAT_FLOAT, 8},
    {NAMED(MPI_C_DOUBLE_COMPLEX), FAMILY_COMPLEX, FORMAT_DOUBLE, 16},
    {NAMED(MPI_C_LONG_DOUBLE_COMPLEX), FAMILY_COMPLEX, FORMAT_LONG_DOUBLE, 32},
    {NAMED(MPI_CXX_FLOAT_COMPLEX), FAMILY_COMPLEX, FORMAT_FLOAT, 8},
    {NAMED(MPI_CXX_DOUBLE_COMPLEX), FAMILY_COMPLEX, FORMAT_DOUBLE, 16},
    {NAMED(MPI_CXX_LONG_DOUBLE_COMPLEX), FAMILY_COMPLEX, FORMAT_LONG_DOUBLE, 32},
    {NAMED(MPI_COMPLEX), FAMILY_COMPLEX, FORMAT_FLOAT, 8},
    {NAMED(MPI_DOUBLE_COMPLEX), FAMILY_COMPLEX, FORMAT_DOUBLE, 16},
    {NAMED(MPI_COMPLEX4), FAMILY_COMPLEX, FORMAT_HALF, 4},
    {NAMED(MPI_COMPLEX8), FAMILY_COMPLEX, FORMAT_FLOAT, 8},
    {NAMED(MPI_COMPLEX16), FAMILY_COMPLEX, FORMAT_DOUBLE, 16},
    {NAMED(MPI_COMPLEX32), FAMILY_COMPLEX, FORMAT_QUAD, 32},
    {NAMED(MPI_C_BOOL), FAMILY_LOGICAL, FORMAT_UINT8, 1},
    {NAMED(MPI_CXX_BOOL), FAMILY_LOGICAL, FORMAT_UINT8, 1},
    {NAMED(MPI_LOGICAL), FAMILY_LOGICAL, FORMAT_INT32, 4},
    {NAMED(MPI_LOGICAL1), FAMILY_LOGICAL, FORMAT_INT8, 1},
    {NAMED(MPI_LOGICAL2), FAMILY_LOGICAL, FORMAT_INT16, 2},
    {NAMED(MPI_LOGICAL4), FAMILY_LOGICAL, FORMAT_INT32, 4},
    {NAMED(MPI_LOGICAL8), FAMILY_LOGICAL, FORMAT_INT64, 8},
    {NAMED(MPI_LOGICAL16), FAMILY_LOGICAL, FORMAT_INT128, 16},
};

static const struct {
    MPI_Datatype handle;
    char name[24];
    MPI_Datatype value, index;
} pairs[] = {
    {NAMED(MPI_FLOAT_INT), MPI_FLOAT, MPI_INT},
    {NAMED(MPI_DOUBLE_INT), MPI_DOUBLE, MPI_INT},
    {NAMED(MPI_LONG_INT), MPI_LONG, MPI_INT},
    {NAMED(MPI_2INT), MPI_INT, MPI_INT},
    {NAMED(MPI_SHORT_INT), MPI_SHORT, MPI_INT},
    {NAMED(MPI_LONG_DOUBLE_INT), MPI_LONG_DOUBLE, MPI_INT},
    {NAMED(MPI_2REAL), MPI_REAL, MPI_REAL},
    {NAMED(MPI_2DOUBLE_PRECISION), MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION},
    {NAMED(MPI_2INTEGER), MPI_INTEGER, MPI_INTEGER},
};

static const struct {
    MPI_Op handle;
    char name[16];
} operators[OP_USER] = {
    [OP_SUM] = {NAMED(MPI_SUM)},         [OP_PROD] = {NAMED(MPI_PROD)},
    [OP_MIN] = {NAMED(MPI_MIN)},         [OP_MAX] = {NAMED(MPI_MAX)},
    [OP_LAND] = {NAMED(MPI_LAND)},       [OP_LOR] = {NAMED(MPI_LOR)},
    [OP_LXOR] = {NAMED(MPI_LXOR)},       [OP_BAND] = {NAMED(MPI_BAND)},
    [OP_BOR] = {NAMED(MPI_BOR)},         [OP_BXOR] = {NAMED(MPI_BXOR)},
    [OP_MINLOC] = {NAMED(MPI_MINLOC)},   [OP_MAXLOC] = {NAMED(MPI_MAXLOC)},
    [OP_REPLACE] = {NAMED(MPI_REPLACE)}, [OP_NO_OP] = {NAMED(MPI_NO_OP)},
};

_Static_assert(sizeof(long) == 8 && sizeof(wchar_t) == 4 && sizeof(long double) == 16,
               "the table of elements is for 64-bit Linux");

static struct type element_types[LENGTH(elements)], pair_types[LENGTH(pairs)];
static struct op predefined_ops[OP_USER];

static void define(struct type *type, MPI_Datatype handle, const char *name)
{
    object_predefine(&type->object, KIND_DATATYPE, handle, name);
    type->committed = type->predefined = type->ascending = true;
    type->dense = type->extent == type->size;
    type->loop.size = type->size;
    type->basic = type;
}

static void define_element(size_t i)
{
    struct type *type = &element_types[i];
    type->family = elements[i].family;
    type->format = elements[i].format;
    type->alignment = format_size(type->format);
    type->size = (MPI_Count)type->alignment * (type->family == FAMILY_COMPLEX ? 2 : 1);
    type->extent = type->true_extent = type->size;
    type->elements = 1;
    type->external_size = elements[i].external_size;
    type->signature = signature_of_element((uintptr_t)elements[i].handle);
    define(type, elements[i].handle, elements[i].name);
}

static void define_pair(size_t i)
{
    struct type *type = &pair_types[i];
    const struct type *value = type->value = predefined_type(pairs[i].value);
    const struct type *index = type->index = predefined_type(pairs[i].index);
    type->family = FAMILY_PAIR;
    type->format = value->format;
    type->size = value->size + index->size;
    type_sum_parts(type);
    type->true_extent = MAX(value->size, index->size) + index->size;
    type->extent = ROUND_UP(type->true_extent, type->alignment);
    if (pairs[i].handle == MPI_SHORT_INT) {
        static const struct table_entry around_gap[] = {{0, 0}, {4, 2}, {0, 6}};
        type->loop = (struct loop){.kind = LOOP_TABLE, .count = 2, .table = around_gap};
    }
    define(type, pairs[i].handle, pairs[i].name);
}

void types_init(void)
{
    if (element_types[0].predefined)
        return;
    for (size_t i = 0; i < LENGTH(elements); i++)
        define_element(i);
    for (size_t i = 0; i < LENGTH(pairs); i++)
        define_pair(i);
    for (int i = 0; i < OP_USER; i++) {
        struct op *op = &predefined_ops[i];
        object_predefine(&op->object, KIND_OP, operators[i].handle, operators[i].name);
        op->operation = i;
        op->commutative = i != OP_REPLACE && i != OP_NO_OP;
    }
}

struct type *type_pair_of(const struct type *value, const struct type *index)
{
    for (size_t i = 0; i < LENGTH(pairs); i++)
        if (pair_types[i].value == value && pair_types[i].index == index)
            return &pair_types[i];
    return NULL;
}
