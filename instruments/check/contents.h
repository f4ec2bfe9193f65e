/* What a message holds, in a form that another process can compare and describe. */
#ifndef CHALK_CHECK_CONTENTS_H
#define CHALK_CHECK_CONTENTS_H

#include "instruments/report/records.h"
#include "src/type/type.h"

struct contents {
    uint64_t signature;
    uint16_t basic; /* the handle of the named datatype that all of it has, or 0 */
    char mixed[30]; /* otherwise, its description */
    size_t bytes;
};

/* Of the first `bytes` bytes of items of `type`. */
struct contents contents_of(const struct type *type, size_t bytes);

/* MPI_PACKED matches any type. */
bool contents_match(const struct contents *sent, const struct contents *expected);

/* "3 x MPI_INT". */
struct phrase describe_contents(const struct contents *contents);

#endif
