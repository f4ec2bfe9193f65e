/* Finds the place in the program that made a call, for reports.
 *
 * A Fortran or C++ program calls MPICH's own library for its language, which calls us. So a return
 * address in such a library is not the place: that is further up the stack.
 */
#ifndef CHALK_MPICH_SITE_H
#define CHALK_MPICH_SITE_H

#include "bindings/chalk_private.h"
#include "src/base/support.h"

#include <stdatomic.h>

#define CALLER __builtin_return_address(0)

/* A cache of pages of code. An entry is a page's address plus its owner. */
enum code_owner {
    PROGRAM,
    MPICH_FORTRAN,
    MPICH_CXX,
};

#define CODE_PAGE 4096
#define CACHED_PAGES 4096

extern _Atomic uintptr_t code_pages[CACHED_PAGES] __attribute__((visibility("hidden")));

enum code_owner owner_of(const void *code);
const void *find_site(const void *return_address);

/* The next call into Chalk's library comes from the program's call behind this return address. */
INLINE void set_site(const void *return_address)
{
    uintptr_t page = (uintptr_t)return_address / CODE_PAGE;
    uintptr_t entry = atomic_load_explicit(&code_pages[page % CACHED_PAGES], memory_order_relaxed);
    chalk_set_site(LIKELY(entry == page * CODE_PAGE + PROGRAM) ? return_address
                                                               : find_site(return_address));
}

#endif
