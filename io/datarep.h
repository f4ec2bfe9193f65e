/* Data representations: how a file stores what memory holds. */
#ifndef CHALK_IO_DATAREP_H
#define CHALK_IO_DATAREP_H

#include "src/type/type.h"

/* A user's function in one of its two forms. With neither, the bytes stay as they are. */
struct converter {
    MPI_Datarep_conversion_function *function;
    MPI_Datarep_conversion_function_c *wide_function;
};

struct datarep {
    enum {
        DATAREP_NATIVE,
        DATAREP_EXTERNAL32,
        DATAREP_USER
    } kind;
    char name[MPI_MAX_DATAREP_STRING];
    struct converter read, write;
    MPI_Datarep_extent_function *extent;
    void *extra_state;
    struct datarep *next;
};

/* Null if there is none of that name. */
const struct datarep *datarep_find(const char *name);

/* Keeps a copy for as long as the process lives. */
void datarep_register(const struct datarep *datarep);

/* The layout of `type` in a file: the same construction, from elements of the stored sizes. The
 * caller releases it. */
int datarep_layout(const struct datarep *datarep, struct type *type, struct type **stored);

/* Converts all of `data` into the `bytes` bytes that it takes in a file. */
int datarep_encode(const struct datarep *datarep, const struct buffer *data, void *encoded,
                   MPI_Count bytes);

/* Converts the whole elements among `*bytes` bytes from a file, and changes `*bytes` to the number
 * that they take in memory. `stored` is the layout of the data's type. */
int datarep_decode(const struct datarep *datarep, const struct buffer *data,
                   const struct type *stored, void *encoded, MPI_Count *bytes);

#endif
