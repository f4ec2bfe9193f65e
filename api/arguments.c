/* The sentences for bad arguments that calls of many chapters share. */
#include "api/arguments.h"
#include "api/entry.h"

int refuse_null(const char *argument)
{
    return fail(MPI_ERR_ARG, "%s is a null pointer, but must be a valid address", argument);
}

/* The name of the current call's argument of this kind that has this value. If the send's and the
 * receive's both do, it is the one that may not have it. */
static const char *name_of(enum parameter_kind kind, int64_t value, const char *name)
{
    const struct call *call = this_thread.call;
    bool is_in_place = kind == PARAMETER_BUFFER && value == (intptr_t)MPI_IN_PLACE;
    bool takes_last = is_in_place != (bool)(site_info(call->site)->flags & CALL_FROM_ROOT);
    for (int i = 0; i < site_info(call->site)->parameter_count; i++) {
        const struct parameter *parameter = call_parameter(call, i);
        if (parameter->kind != kind || parameter->is_array || call->arguments[i].number != value)
            continue;
        name = parameter->name;
        if (!takes_last)
            break;
    }
    return name;
}

int check_unusual_buffer(const struct buffer *buffer)
{
    const struct type *type = buffer->type;
    const char *base = name_of(PARAMETER_BUFFER, (intptr_t)buffer->base, "the buffer");
    const char *count = name_of(PARAMETER_COUNT, buffer->count, "a count");
    TRY(check_count(buffer->count, count));
    if (!type->committed) {
        record_error(MPI_ERR_TYPE, "%s has not been committed; call MPI_Type_commit on it first",
                     name_of(PARAMETER_DATATYPE, (intptr_t)type->object.handle, "a datatype"));
        error_relate("it was created by", THIS_PROCESS, type->object.created);
        return MPI_ERR_TYPE;
    }
    MPI_Count bytes;
    if (__builtin_mul_overflow(buffer->count, type->size, &bytes))
        return fail(MPI_ERR_COUNT,
                    "%s is %" PRId64 ", and so many items of %" PRId64
                    " bytes do not fit in an address space",
                    count, buffer->count, type->size);
    if (bytes > 0 && buffer->base == MPI_IN_PLACE)
        return fail(MPI_ERR_BUFFER, "%s is MPI_IN_PLACE, which is not allowed here", base);
    /* MPI_BOTTOM is null too, but then the datatype holds addresses, and none is in page 0. */
    if (bytes > 0 && !buffer->base && type->true_lb >= 0 && type->true_lb < 4096)
        return fail(MPI_ERR_BUFFER, "%s is a null pointer, but must have room for %" PRId64 " %s",
                    base, buffer->count, buffer->count == 1 ? "item" : "items");
    return MPI_SUCCESS;
}
