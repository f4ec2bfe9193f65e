/* Who has called malloc, in one word. That is its return address, unless the caller is the run-time
 * library of C++ or Fortran. Then the program's line is further up, and the word names a stack. */
#ifndef CHALK_MPIEXEC_ALLOCATOR_CALLERS_H
#define CHALK_MPIEXEC_ALLOCATOR_CALLERS_H

#include "instruments/memory/allocator_hooks.h"

void callers_start(void);

/* False if the return address will do. Not under the allocator's lock, as it may call malloc. */
bool callers_take(uintptr_t return_address, size_t bytes, struct callers *callers);

/* Under the lock. */
uintptr_t callers_to_word(const struct callers *callers);
struct callers callers_from_word(uintptr_t word);

#endif
