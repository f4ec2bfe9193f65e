/* Observers of calls, such as the checker and the tracer. They cost nothing unless one is added. */
#ifndef CHALK_BASE_OBSERVER_H
#define CHALK_BASE_OBSERVER_H

#include "src/base/call.h"

/* Both functions run under the library's lock, and either may be null. `before` sees arguments that
 * nothing has checked yet. `after` runs before the error handler, in the opposite order. The call
 * that starts MPI gets only an `after`. */
struct call_observer {
    void (*before)(struct call *call);
    void (*after)(struct call *call, int error);
};

#define MAX_OBSERVERS 8

extern const struct call_observer *call_observers[MAX_OBSERVERS];
extern int call_observer_count;

/* Only while MPI is starting. */
static inline void call_observer_add(const struct call_observer *observer)
{
    call_observers[call_observer_count++] = observer;
}

#endif
