/* What the library and tools/mpiexec/timers agree on. The latter is preloaded into a simulated
 * program, and puts the C library's timers and sleeps on the simulated clock. */
#ifndef CHALK_SIMULATION_TIMER_HOOKS_H
#define CHALK_SIMULATION_TIMER_HOOKS_H

#include "src/base/support.h"

struct timer_hooks {
    /* False for a clock that is not simulated. */
    bool (*read)(clockid_t clock, uint64_t *ns);

    /* Around a wait that may last so long. The second gets what the first gave, and how much of
     * the wait was a sleep: all if it timed out, and none if what it waited for has come. */
    uint64_t (*wait_begins)(uint64_t length_ns);
    void (*wait_ends)(uint64_t token, uint64_t slept_ns, bool is_plain_sleep);
};

/* Null hooks give the host's time back. Returns the C library's own clock_gettime. */
typedef clock_reader *timers_attacher(const struct timer_hooks *hooks);
#define TIMERS_ATTACHER "chalk_attach_timers"

#endif
