/* Shadow memory: tells quickly whether a load or a store may concern MPI.
 *
 * It counts the loans that forbid each kind of access: by the page where a loan covers one whole,
 * and by the word elsewhere. Addresses far apart share a count, so a hit is only a hint. Counts
 * change under loans_lock, and are read without it.
 */
#ifndef CHALK_CHECK_SHADOW_H
#define CHALK_CHECK_SHADOW_H

#include "src/type/type.h"

/* Some of the program was compiled with mpicc --check. Without that, there is no shadow. */
extern bool program_has_hooks;

/* `step` is 1 where a loan or a window begins, and -1 where it ends. */
void shadow_mark_loan(const struct buffer *buffer, bool mpi_writes, int step);
void shadow_mark_window(uintptr_t start, size_t bytes, int step);

#endif
