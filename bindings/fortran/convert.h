/* Turns the arguments of a Fortran call into those of the C call, for the generated functions.
 *
 * gfortran passes everything by address, then the length of each string. Its INTEGER and LOGICAL
 * are an int, and its status is an MPI_Status, so these need no conversion.
 */
#ifndef CHALK_FORTRAN_CONVERT_H
#define CHALK_FORTRAN_CONVERT_H

#include "bindings/chalk_private.h"
#include "bindings/fortran/marks.h"

/* Gives a function one more exported name, which a profiling tool may take over. */
#define ALSO_CALLED(name, function)                                                                \
    EXPORT __typeof__(function)(name) __attribute__((weak, alias(#function)))

/* Makes a C call that reports will place at the Fortran line. */
#define AT_CALLER(call) (chalk_set_site(__builtin_return_address(0)), (call))

/* What one call has borrowed. Starts zeroed. */
struct frame {
    struct block *blocks;
};

/* Zeroed memory that lasts until frame_free. A negative count gives none. */
void *frame_take(struct frame *frame, MPI_Count count, size_t size);
void frame_free(struct frame *frame);

/* Without trailing blanks; to_trimmed also drops leading ones. */
char *to_string(struct frame *frame, const char *text, size_t length);
char *to_trimmed(struct frame *frame, const char *text, size_t length);

/* No string of MPI's starts with this byte, which is never part of UTF-8. */
#define UNWRITTEN '\xff'

/* Pads with blanks, or cuts. */
void from_string(const char *string, char *text, size_t length);

/* A spawn's arguments. Only the root's are read: `programs` is 0 elsewhere. */
char **to_argv(struct frame *frame, const char *texts, size_t length, int programs);
char **to_commands(struct frame *frame, const char *texts, size_t length, int programs);
char ***to_argvs(struct frame *frame, const char *texts, size_t length, int programs);

MPI_Datatype *to_datatypes(struct frame *frame, const int *handles, MPI_Count count);
MPI_Info *to_infos(struct frame *frame, const int *handles, MPI_Count count);
MPI_Request *to_requests(struct frame *frame, const int *handles, MPI_Count count);

/* Leaves alone the entries that the call did not fill. */
void from_datatypes(const MPI_Datatype *datatypes, int *handles, MPI_Count count);
void from_requests(const MPI_Request *requests, int *handles, MPI_Count count);

/* Makes indices count from 1. MPI_UNDEFINED stays, as an index or as the count. */
void from_indices(int *indices, int count);

#endif
