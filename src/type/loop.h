/* A loop program: where the bytes of a datatype are, in the order that they are packed.
 *
 * A program knows nothing of basic types. Its size follows the constructors' argument lists, never
 * their counts, and any byte of the packed form is found by division or by binary search.
 */
#ifndef CHALK_TYPE_LOOP_H
#define CHALK_TYPE_LOOP_H

#include "mpi.h"
#include "src/base/support.h"

enum loop_kind {
    LOOP_RUN,      /* `size` bytes in a row */
    LOOP_STRIDED,  /* `count` runs of `length` bytes, `stride` apart */
    LOOP_TABLE,    /* `count` runs listed in `table`; `length` is theirs if all agree, or 0 */
    LOOP_REPEAT,   /* `count` passes of `body`, `stride` apart */
    LOOP_SEQUENCE, /* the `count` programs in `parts`, one after another */
};

/* A table ends with one more entry, so that every run ends where the next one starts. */
struct table_entry {
    MPI_Count offset;
    MPI_Count start; /* in the packed form */
};

struct loop {
    enum loop_kind kind;
    MPI_Count offset; /* added to every address within */
    MPI_Count size;   /* bytes of data in all */
    MPI_Count start;  /* of a part, in the packed form of its sequence */
    MPI_Count count, stride, length;
    union {
        const struct table_entry *table;
        const struct loop *body, *parts;
    };
};

/* The simplest program for `count` passes of `body`. It may point to `body`. */
struct loop loop_repeat(const struct loop *body, MPI_Count count, MPI_Count stride);

/* The simplest program for `count` parts, none of them empty, one after another. Takes over the
 * allocated array `parts`. The program may point to `*memory`, which the caller frees in the end.
 */
struct loop loop_sequence(struct loop *parts, MPI_Count count, void **memory);

#endif
