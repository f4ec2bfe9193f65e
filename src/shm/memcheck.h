/* Keeps valgrind's memcheck from raising false alarms about shared memory.
 *
 * Memcheck sees only its own process. If a rank sends undefined bytes through a cell, memcheck
 * takes the cell to be undefined for ever, whatever another rank writes there next. So the heap is
 * hidden: marked as out of bounds, which always reads as defined, with the reports about that
 * turned off. What a system call or the program is going to use must be shown again.
 *
 * Without valgrind, each of these is a few instructions that do nothing.
 */
#ifndef CHALK_SHM_MEMCHECK_H
#define CHALK_SHM_MEMCHECK_H

#include <stdbool.h>
#include <stddef.h>

bool memcheck_is_running(void);

/* For a whole mapping, after it is made and before it ends. */
void memcheck_look_away(void *start, size_t bytes);
void memcheck_look_again(void *start, size_t bytes);

/* For a part of one. */
void memcheck_show(const void *start, size_t bytes);
void memcheck_hide(const void *start, size_t bytes);

#endif
