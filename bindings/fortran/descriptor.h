/* What gfortran's descriptor says about a buffer of mpi_f08, and how much of it can be believed.
 *
 * `span` is the bytes in one unit of stride. It differs from the element's size only for a pointer
 * to parts of elements, as in p => particles%charge, and for a polymorphic array. But when an
 * intrinsic such as RESHAPE allocates an array, every gfortran but 12 leaves whatever was in that
 * memory, and the two descriptors can be the same bit for bit. (A BIND(C) interface gets strides
 * multiplied by that garbage.) So a span counts only where it cannot be garbage, and ordinary
 * arrays are always right.
 */
#ifndef CHALK_FORTRAN_DESCRIPTOR_H
#define CHALK_FORTRAN_DESCRIPTOR_H

#include "mpi.h"
#include "src/base/support.h"

#define MAX_RANK 15

enum element_type {
    ELEMENT_INTEGER = 1,
    ELEMENT_LOGICAL,
    ELEMENT_REAL,
    ELEMENT_COMPLEX,
    ELEMENT_DERIVED,
    ELEMENT_CHARACTER,
    ELEMENT_CLASS,
    ELEMENT_UNKNOWN = 10, /* or more */
};

/* How gfortran, since version 8, passes an array of assumed rank. */
struct descriptor {
    char *base;
    size_t offset;
    size_t element_size;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span;
    struct {
        ptrdiff_t stride, lower, upper;
    } dimensions[];
};

/* Runs of `run` adjacent bytes, repeated along each dimension. Rank 0 has no gaps. */
struct shape {
    char *base;
    size_t element_size, run, bytes;
    int rank;
    ptrdiff_t counts[MAX_RANK], strides[MAX_RANK];
};

/* In both, `caller` is the return address of the Fortran call. `datatype` may be null. */
void find_shape(const struct descriptor *array, MPI_Count count, MPI_Datatype datatype,
                const void *caller, struct shape *shape);

/* Whether the array is sure to be a copy that the compiler made for this call alone. */
bool is_temporary(const struct descriptor *array, const void *caller);

#endif
