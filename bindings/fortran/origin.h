/* Where an address comes from: facts for descriptor.c. Each answer is "no" unless it is certain. */
#ifndef CHALK_FORTRAN_ORIGIN_H
#define CHALK_FORTRAN_ORIGIN_H

#include <stdbool.h>
#include <stddef.h>

/* In a program's or a shared object's own variables, or in this thread's copy of them. */
bool is_static(const void *address);

/* On the calling thread's stack. */
bool is_on_stack(const void *address);

/* At the start of a block from glibc's malloc that was asked for `bytes`, and has under `limit`. */
bool starts_heap_block(const void *address, size_t bytes, size_t limit);

/* In the stack frame of the running procedure that `return_address` goes back to. */
bool is_in_frame_of(const void *return_address, const void *address);

/* The major versions of GCC, from 10 on, that compiled the program or shared object in which this
 * code lies. Both are 0 if its file does not say. */
struct gcc_versions {
    int oldest, newest;
};

struct gcc_versions gcc_versions_at(const void *code);

#endif
