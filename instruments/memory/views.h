/* What the program takes a piece of memory to be: the variable's own type, and that of each pointer
 * or Fortran argument by which it has reached the call. */
#ifndef CHALK_MEMORY_VIEWS_H
#define CHALK_MEMORY_VIEWS_H

#include "instruments/memory/storage.h"

/* From `start` to `end`, the memory is an array of the layout. */
struct memory_view {
    const struct source_type *layout;
    uintptr_t start, end;
    char name[96];   /* "grid->rows[2]" */
    bool is_pointer; /* the name is that of a pointer to the memory */
    bool is_row;     /* one of an array of pointers */
    bool is_guess;   /* it may excuse a datatype, but not accuse one */
};

struct memory_views {
    int count;
    struct memory_view views[16];
    uintptr_t reserved; /* where a std::vector's elements end, if the block is one's; or 0 */
};

/* Those that cover the address, which is in this storage. */
void find_views(struct call_frames *frames, const struct storage *storage, uintptr_t address,
                struct memory_views *found);

/* The first that is no guess, or null. */
const struct memory_view *surest_view(const struct memory_views *views);

/* For any thread, without memory_lock: a sentence on the variable or block at this address, or "".
 * `return_address` goes back to the statement that uses it. */
struct phrase describe_memory_at(uintptr_t address, uintptr_t return_address);

#endif
