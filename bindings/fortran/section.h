/* Array sections with gaps, such as a(1:n:2), as the buffers of mpi_f08.
 *
 * MPI must act as if a section were copied into contiguous memory. A blocking call does just that:
 * it *stages* the section. A call that returns early gets a datatype that describes the section
 * where it lies, if its count and datatype allow. If not, it too is staged, and the copy stays with
 * its request until a Fortran call finds the request complete.
 */
#ifndef CHALK_FORTRAN_SECTION_H
#define CHALK_FORTRAN_SECTION_H

#include "bindings/fortran/convert.h"

/* How gfortran, since version 8, passes an array of assumed rank. */
struct descriptor {
    char *base;
    size_t offset;
    size_t element_size;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span; /* the bytes in one unit of stride */
    struct {
        ptrdiff_t stride, lower, upper;
    } dimensions[];
};

/* Each gives the C call's buffer. */
void *section_staged(struct frame *frame, const struct descriptor *array, bool is_written);
void *section_described(struct frame *frame, const struct descriptor *array, bool is_written,
                        MPI_Count *count, MPI_Datatype *datatype);

/* Sets frame->error if a section was staged, for calls whose buffer outlives any request. */
void sections_refuse_staging(struct frame *frame, const char *call);

/* After the C call: copies results back, or leaves that to `request` unless it is null. */
void sections_finish(struct frame *frame, MPI_Request request, bool is_persistent);

/* Around the calls that start, and that may complete or free, the requests with these handles. */
void sections_start(const int *handles, int count);
void sections_settle(const int *handles, const MPI_Request *requests, int count);

#endif
