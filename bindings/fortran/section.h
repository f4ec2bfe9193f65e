/* Array sections with gaps, such as a(1:n:2), as the buffers of mpi_f08.
 *
 * MPI must act as if a section were copied into contiguous memory. A blocking call does just that:
 * it *stages* the section. Other calls get a datatype that describes the section where it lies, if
 * their count and datatype allow. If not, it too is staged, and the copy stays with the request.
 */
#ifndef CHALK_FORTRAN_SECTION_H
#define CHALK_FORTRAN_SECTION_H

#include "bindings/fortran/convert.h"
#include "bindings/fortran/descriptor.h"

/* How long the library uses a call's buffers. */
enum use {
    USED_IN_CALL, /* also by one-sided and split file calls, which are done with them on return */
    USED_BY_REQUEST,
    USED_BY_FILE_REQUEST, /* which completes without any other process's call */
    USED_BY_PERSISTENT_REQUEST,
    USED_FOR_GOOD, /* as a window's memory, say */
};

/* The buffers of one call. The generated function sets the first group, and zeroes the rest. */
struct sections {
    const char *call;
    const void *caller; /* its return address */
    enum use use;
    enum chalk_kind kind; /* of `subject`, whose handler gets any error */
    void *subject;

    struct stage *stages;
    MPI_Datatype types[2];
    bool must_complete; /* before the call returns */
    int error;          /* already raised: the C call must not be made */
};

/* Each gives the C call's buffer. `datatype` is MPI_DATATYPE_NULL unless the buffer has just one,
 * and `count` is 0 unless it has just one. */
void *section_staged(struct sections *sections, const struct descriptor *array, bool is_written,
                     MPI_Count count, MPI_Datatype datatype);
void *section_described(struct sections *sections, const struct descriptor *array, bool is_written,
                        MPI_Count *count, MPI_Datatype *datatype);

/* After the C call: copies results back, or leaves that to `request` unless it is null. */
void sections_finish(struct sections *sections, MPI_Request request);

#endif
