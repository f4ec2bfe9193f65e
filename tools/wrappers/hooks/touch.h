/* The hooks of mpicc --check. They are linked into the program, and only pass each load and store
 * on to the library, which looks at it under mpiexec --check (instruments/check/touches.c).
 *
 * The compiler or the linker chooses their names, so they have no prototypes, and are reserved.
 */
#ifndef CHALK_HOOKS_TOUCH_H
#define CHALK_HOOKS_TOUCH_H

#include "instruments/check/hooks.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

extern __attribute__((visibility("hidden"))) touch_observer *const volatile *chalk_observer;

/* A macro, since the return address must be that of the hook. `bytes` may take time to work out. */
#define TOUCH(address, bytes, how)                                                                 \
    do {                                                                                           \
        touch_observer *observer = *chalk_observer;                                                \
        if (observer)                                                                              \
            observer((const void *)(address), bytes, how, __builtin_return_address(0));            \
    } while (0)

#endif
