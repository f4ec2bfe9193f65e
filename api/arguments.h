/* Checks that calls of many chapters share. Each returns an error class, for TRY.
 * The generated entries have already refused null pointers to single results and to strings. */
#ifndef CHALK_API_ARGUMENTS_H
#define CHALK_API_ARGUMENTS_H

#include "src/base/info.h"
#include "src/type/type.h"

#include <inttypes.h>

/* Sets `*result` to the object behind a handle; gives the kind's error class if there is none. */
#define RESOLVE(handle, kind, result)                                                              \
    (LIKELY(*(result) = object_find((handle), (kind))) ? MPI_SUCCESS                               \
                                                       : failure(object_refuse((handle), (kind))))

/* Tells compilers and analysers that a function which explains an error never returns success. */
static inline int failure(int error)
{
    if (error == MPI_SUCCESS)
        __builtin_unreachable();
    return error;
}

/* MPI_INFO_NULL gives null. */
static inline int resolve_hints(MPI_Info handle, struct info **info)
{
    *info = NULL;
    return handle == MPI_INFO_NULL ? MPI_SUCCESS : RESOLVE(handle, KIND_INFO, info);
}

static inline int check_count(MPI_Count count, const char *argument)
{
    if (UNLIKELY(count < 0))
        return fail(MPI_ERR_COUNT, "%s is %" PRId64 ", but must be 0 or more", argument, count);
    return MPI_SUCCESS;
}

/* An array may be null only if it has no items. */
static inline int check_array(const void *array, MPI_Count length, const char *argument)
{
    if (UNLIKELY(!array && length > 0))
        return fail(MPI_ERR_ARG, "%s is a null pointer, but must point to %" PRId64 " items",
                    argument, length);
    return MPI_SUCCESS;
}

/* The rare cases of resolve_buffer, and its errors. */
COLD int check_unusual_buffer(const struct buffer *buffer);

/* Checks a buffer, its count and its committed datatype. The caller deals with MPI_IN_PLACE first,
 * where that is allowed. Errors find the arguments' names in the current call. */
static inline int resolve_buffer(const void *base, MPI_Count count, MPI_Datatype datatype,
                                 struct buffer *buffer)
{
    /* Programs for other MPIs send empty messages of no type at all. */
    if (UNLIKELY(datatype == MPI_DATATYPE_NULL) && count == 0)
        datatype = MPI_BYTE;
    TRY(RESOLVE(datatype, KIND_DATATYPE, &buffer->type));
    buffer->base = (char *)base;
    buffer->count = count;
    MPI_Count bytes;
    if (UNLIKELY(count < 0 || !buffer->type->committed ||
                 (uintptr_t)base <= (uintptr_t)MPI_IN_PLACE ||
                 __builtin_mul_overflow(count, buffer->type->size, &bytes)))
        return check_unusual_buffer(buffer);
    return MPI_SUCCESS;
}

#endif
