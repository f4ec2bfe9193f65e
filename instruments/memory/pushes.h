/* On x86-64, Clang describes a variable by its distance from the stack pointer, and ignores that
 * this moves when a call's seventh and later arguments are pushed. */
#ifndef CHALK_MEMORY_PUSHES_H
#define CHALK_MEMORY_PUSHES_H

#include "instruments/memory/libdw.h"

/* How far the stack pointer at `code` is below that of the function's body; -1 if that is unknown.
 */
int64_t bytes_pushed_at(Dwarf_CFI *unwinding, Dwarf_Die *function, Dwarf_Addr code);

#endif
