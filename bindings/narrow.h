/* How the int form of a call returns a result that its api_ function wrote in 64 bits. */
#ifndef CHALK_BINDINGS_NARROW_H
#define CHALK_BINDINGS_NARROW_H

#include "src/base/error.h"

#include <inttypes.h>
#include <limits.h>

static inline int narrow_or_undefined(MPI_Count value)
{
    return value > INT_MAX ? MPI_UNDEFINED : (int)value;
}

static inline int narrow(MPI_Count value, int *result, const char *argument)
{
    if (value > INT_MAX || value < INT_MIN)
        return fail(MPI_ERR_VALUE_TOO_LARGE,
                    "%s would be %" PRId64 ", which does not fit an int: call %s_c instead",
                    argument, value, site_info(current_site())->name);
    *result = (int)value;
    return MPI_SUCCESS;
}

#endif
