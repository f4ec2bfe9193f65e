/* --check of each argument against the memory that it points to. instruments/memory finds out what
 * that memory is. */
#ifndef CHALK_CHECK_MEMORY_H
#define CHALK_CHECK_MEMORY_H

#include "src/base/call.h"
#include "src/type/type.h"

struct loan;

void memory_checks_start(void);

/* Where on a stack a buffer lies, to tell later whether it is still there. Zeroed for elsewhere. */
struct stack_home {
    uintptr_t address;
    uintptr_t frame_end, frame_return;     /* these tell one run of a function from another */
    const struct declaration *declaration; /* or null */
};

/* For loans.c, when a loan begins. */
void memory_lend(struct loan *loan);

/* For any thread, also outside MPI: reports each loan whose variable on this thread's stack has
 * left its scope. `return_address` goes back to the program. True if there was one. */
bool loans_check_scopes(uintptr_t return_address);

/* For the bindings: this block from malloc is a copy of an array section. */
void memory_note_section(void *copy, size_t bytes);

/* Whether a buffer of the current call may be a copy that Fortran's or Java's binding has made. */
bool memory_is_copy(const void *buffer);

/* A receive's buffer, less those items that lie past the end of its variable or block. */
struct buffer memory_that_fits(const struct buffer *buffer);

/* For the bindings: an array of the next call stands for the program's own. */
void memory_note_array(const void *copy, const void *original, size_t item_bytes);

#endif
