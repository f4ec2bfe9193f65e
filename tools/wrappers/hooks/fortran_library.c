/* Fortran's PRINT, WRITE and READ hand the address of each item to gfortran's library. */
#include "bindings/fortran/descriptor.h"
#include "tools/wrappers/hooks/touch.h"

/* Only the first run of an array with gaps. */
static size_t leading_bytes(const struct descriptor *array)
{
    ptrdiff_t items = 1;
    for (int i = 0; i < array->rank; i++)
        if (array->dimensions[i].upper < array->dimensions[i].lower)
            return 0;
    /* A pointer to parts of elements has gaps that its strides do not show. */
    if (array->span > (ptrdiff_t)array->element_size)
        return array->element_size;
    for (int i = 0; i < array->rank && array->dimensions[i].stride == items; i++)
        items *= array->dimensions[i].upper - array->dimensions[i].lower + 1;
    return (size_t)items * array->element_size;
}

#define ITEM_HOOK(name, size_type, bytes, how)                                                     \
    void __real__gfortran_transfer_##name(void *statement, void *item, size_type size);            \
    void __wrap__gfortran_transfer_##name(void *statement, void *item, size_type size)             \
    {                                                                                              \
        TOUCH(item, (size_t)(bytes), how);                                                         \
        __real__gfortran_transfer_##name(statement, item, size);                                   \
    }

#define ITEM_HOOKS(name, size_type, bytes)                                                         \
    ITEM_HOOK(name, size_type, bytes, TOUCH_STORE)                                                 \
    ITEM_HOOK(name##_write, size_type, bytes, TOUCH_LOAD)

ITEM_HOOKS(integer, int, size)
ITEM_HOOKS(real, int, size)
ITEM_HOOKS(complex, int, 2 * size)
ITEM_HOOKS(logical, int, size)
ITEM_HOOKS(character, size_t, size)

#define ARRAY_HOOK(name, how)                                                                      \
    void __real__gfortran_transfer_##name(void *, struct descriptor *, int, size_t);               \
    void __wrap__gfortran_transfer_##name(void *statement, struct descriptor *array, int kind,     \
                                          size_t length)                                           \
    {                                                                                              \
        TOUCH(array->base, leading_bytes(array), how);                                             \
        __real__gfortran_transfer_##name(statement, array, kind, length);                          \
    }

ARRAY_HOOK(array, TOUCH_STORE)
ARRAY_HOOK(array_write, TOUCH_LOAD)
