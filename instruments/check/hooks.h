/* How the hooks that mpicc --check compiles in (tools/wrappers/hooks/) reach the library. Programs
 * carry the hooks with them, so this must not change. */
#ifndef CHALK_CHECK_HOOKS_H
#define CHALK_CHECK_HOOKS_H

#include <stddef.h>

enum touch {
    TOUCH_LOAD = 0,
    TOUCH_STORE = 1,
    TOUCH_POLL = 2, /* volatile or atomic */
};

typedef void touch_observer(const void *address, size_t bytes, int how, const void *return_address);

/* Says that the program has hooks. The observer is null while MPI has no claim on any memory. */
touch_observer *const volatile *chalk_attach_hooks(void);

#endif
