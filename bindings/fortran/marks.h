/* The names that a call knows by their address: MPI_IN_PLACE and its kin.
 *
 * mpif.h can share variables only through a common block, and a linker may give each shared object
 * its own copy of one: under a version script, -Bsymbolic, hidden visibility or RTLD_LOCAL. So
 * every program and shared object also links own_marks.c, which tells us where its copy is.
 */
#ifndef CHALK_FORTRAN_MARKS_H
#define CHALK_FORTRAN_MARKS_H

#include "mpi.h"
#include "src/base/support.h"

/* The generator declares the block's Fortran side, in the same order. */
struct marks {
    int bottom, in_place, buffer_automatic, errcodes_ignore, unweighted, weights_empty;
    MPI_Status status_ignore, statuses_ignore;
    char argv_null, argvs_null, padding[6];
};

/* The block's two names: the second is for -fno-underscoring. */
extern EXPORT struct marks mpimarks_, mpimarks;

EXPORT void chalk_add_marks(const struct marks *copy);
EXPORT void chalk_remove_marks(const struct marks *copy);

/* The address's offset in a copy of the block, or -1 if it is in none. */
ptrdiff_t mark_at(const void *address);

#define MARK(name) ((ptrdiff_t)offsetof(struct marks, name))
#define IS_MARK(address, name) (mark_at(address) == MARK(name))

/* Each gives C's constant for a mark, and leaves any other address as it is. */
void *to_buffer(void *buffer);
MPI_Status *to_status(MPI_Status *status);
int *to_weights(int *weights);
int *to_errcodes(int *errcodes);

#endif
