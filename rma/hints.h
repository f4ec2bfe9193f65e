/* The info hints of a window. Chalk keeps the standard's hints for MPI_Win_get_info. Its
 * accumulates are always ordered and atomic, so only those on the layout of memory change what it
 * does. */
#ifndef CHALK_RMA_HINTS_H
#define CHALK_RMA_HINTS_H

#include "rma/window.h"

/* The alignment that `hints` ask for, if it is a power of two; and a cache line at least. */
size_t hinted_alignment(const struct info *hints);

/* Gives a new window its hints. */
void hints_init(struct window *window, const struct window_plan *plan, const struct info *hints);

/* Keeps those of `hints` that can change, if their values are valid. */
void hints_update(struct window *window, const struct info *hints);

#endif
